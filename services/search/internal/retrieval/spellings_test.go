package retrieval_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

// viewOf numbers the documents from 0.
func viewOf(t *testing.T, documents ...segment.Document) *retrieval.View {
	s := &memoryIndex{t: t, blocks: map[uuid.UUID][]segment.Block{}}
	var builder segment.Builder
	var numbers []int64
	for i, document := range documents {
		builder.Add(document)
		numbers = append(numbers, int64(i))
	}
	header, blocks := builder.Finish()
	header.Numbers = numbers
	s.segments = append(s.segments, s.keep(header, blocks))
	view, _ := s.view("none")
	return view
}

func finds(t *testing.T, language analysis.Language, query, post string) bool {
	view := viewOf(t, segment.Document{Body: language.Analyse(plaintext.Searchable(post))})
	found, err := view.HasMatch(t.Context(), websearch.Parse(language, query), retrieval.Filter{})
	require.NoError(t, err)
	return found
}

func TestSpellingsFindEachOther(t *testing.T) {
	t.Parallel()
	for language, groups := range map[analysis.Language][][]string{
		analysis.English: {
			{"wi-fi", "WiFi", "wifi", "Wi-Fi"},
			{"e-mails", "email"},
			{"peer-to-peer", "PeerToPeer"},
			{"16 GB", "16GB", "16gb", "16-GB"},
			{"1.5 GHz", "1.5GHz"},
			{"ESP32", "esp 32", "ESP-32"},
			{"80070005", "0x80070005", "0X80070005"},
			{"C000021A", "0xc000021a"},
			{"max_idle_time", `max\_idle\_time`},
			{"SocketTimeoutException", "sockettimeoutexception"},
			{"اعدادات", "إعدادات", "إعـــدادات"},
			{"أجهزة", "اجهزه", "أجهزه"},
			{"مستشفى", "مستشفي", "مستشفی"},
			{"ملف_إعداد", "ملف_اعداد"},
			{"٤٠٤", "404", "۴۰۴"},
		},
		"arabic":     {{"اعدادات", "إعدادات"}, {"الطابعة", "طابعة"}},
		"french":     {{"configurée", "configurer", "configurés"}, {"réglée", "reglee"}, {"l'imprimante", "imprimantes"}},
		"german":     {{"Häuser", "Haus"}, {"Größe", "GROSSE"}},
		"portuguese": {{"configuração", "configurações"}, {"configuração", "configuracao"}},
		"russian":    {{"принтер", "принтера", "ПРИНТЕРЫ"}, {"новый", "новая"}, {"ёлки", "елка"}, {"printer", "printers"}},
		"spanish":    {{"configuración", "configuraciones"}, {"instalación", "instalacion"}},
		"turkish":    {{"kitapları", "kitap"}, {"İstanbul", "istanbul"}, {"yazıcı", "YAZICI"}},
	} {
		for _, group := range groups {
			for _, query := range group {
				for _, post := range group {
					assert.True(t, finds(t, language, query, "before "+post+" after"), "%s: %s should find %s", language, query, post)
				}
			}
		}
	}
}

func TestWhatIsInsideAWord(t *testing.T) {
	t.Parallel()
	const thrown = "A java.net.SocketTimeoutException was thrown"
	for _, c := range []struct {
		query, post string
		found       bool
	}{
		{"socket timeout", thrown, true},
		{`"socket timeout"`, thrown, true},
		{"timeoutexception", thrown, true},
		{`"SocketTimeoutException was thrown"`, thrown, true},
		{`"timeout socket"`, thrown, false},
		{`"socket was"`, thrown, false},
		{"thrown -timeout", thrown, false},
		{"c++", `C\+\+`, true},
		{"c#", `C\#`, true},
		{"http request", "XMLHttpRequest", true},
		{"user id", "getUserID", true},
		{"base64 encoder", "Base64Encoder", true},
		{"ls", "URLs", false},
		{"c", "commit 3fa9c21", false},
		{"12", "steps 1-2", false},
		{"1-2", "12", false},
		{`"wifi router"`, "my Wi-Fi router", true},
		{`"my wi-fi router"`, "my WiFi router", true},
		{`"16 GB RAM"`, "16GB RAM", true},
		{"16GB", "16 disks of 4 GB", false},
		{"max_connections", "max connections", false},
		{"draft", "Done. <!-- draft -->", false},
		{"draft", "<!--\n\ndraft\n-->\nDone.", false},
		{"done", "<!--\n\ndraft\n--> Done.", true},
		{"draft", "Write `<!-- draft -->`", true},
		{"example.com", "See [this](https://example.com). <!-- draft -->", true},
	} {
		assert.Equal(t, c.found, finds(t, analysis.English, c.query, c.post), "%s in %s", c.query, c.post)
	}
}

func TestAWholeWordRanksAboveASubword(t *testing.T) {
	t.Parallel()
	analyse := analysis.English.Analyse
	view := viewOf(t, segment.Document{Title: analyse("JavaScript")}, segment.Document{Title: analyse("Java on a small server")})
	hits, _, err := view.TopMatches(t.Context(), websearch.Parse(analysis.English, "java"), retrieval.Filter{}, 2)
	require.NoError(t, err)
	require.Len(t, hits, 2)
	assert.EqualValues(t, 1, hits[0].Number)
}

func TestASolutionRanksAboveThanks(t *testing.T) {
	t.Parallel()
	reply := func(kind segment.Kind, body string) segment.Document {
		return segment.Document{Kind: segment.Reply | kind, Title: plain("Configure Alexa for a REST API"), Body: plain(body)}
	}
	view := viewOf(t,
		reply(0, "You can accept this as an answer."),
		reply(0, "Thanks, Alexa works now."),
		reply(segment.Solution, "Make an Alexa skill. "+strings.Repeat("Then set its trigger. ", 60)))
	hits, _, err := view.TopMatches(t.Context(), websearch.Parse(analysis.English, "configure alexa rest api"), retrieval.Filter{}, 3)
	require.NoError(t, err)
	assert.EqualValues(t, 2, hits[0].Number)
}
