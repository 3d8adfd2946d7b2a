package community_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"mime/multipart"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (w town) request(caller stacktest.Actor, method, url, contentType string, body []byte) (http.Header, int, []byte) {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), method, url, bytes.NewReader(body))
	require.NoError(w.t, err)
	request.Header.Set("Content-Type", contentType)
	if caller.Key != "" {
		request.Header.Set("Authorization", "Bearer "+caller.Key)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return response.Header, response.StatusCode, body
}

func (w town) sees(caller stacktest.Actor, image *communityv1.Attachment) bool {
	w.t.Helper()
	_, status, _ := w.request(caller, http.MethodGet, image.GetUrl(), "", nil)
	return status == http.StatusOK
}

// noise returns a PNG file of a little over side² bytes.
func noise(t *testing.T, side int) []byte {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.Read(picture.Pix)
	var file bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, picture))
	return file.Bytes()
}

func TestUploadingAndServingImages(t *testing.T) {
	t.Parallel()
	w := newTown(t, settings.Env{"HAMLET_IMAGE_QUOTA_MB": "11"})
	upload := func(contentType string, body []byte) (answer struct {
		ID, URL string
		Error   struct{ Message string }
	},
	) {
		_, _, body = w.request(w.acme.Owner, http.MethodPost, w.URL+"/api/v1/communities/acme/attachments", contentType, body)
		require.NoError(t, json.Unmarshal(body, &answer))
		return answer
	}
	large := noise(t, 3200)
	stored := upload("text/html", append(large, "<script>"...))
	header, _, served := w.request(w.acme.Owner, http.MethodGet, stored.URL, "", nil)
	assert.True(t, bytes.Equal(large, served))
	assert.Equal(t, "image/png", header.Get("Content-Type"))
	assert.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
	assert.Contains(t, header.Get("Content-Security-Policy"), "sandbox")

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", "again.png")
	_, _ = part.Write(large)
	require.NoError(t, form.Close())
	assert.Equal(t, stored.ID, upload(form.FormDataContentType(), body.Bytes()).ID)

	for reason, file := range map[string][]byte{
		"not a PNG": []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`), "up to 10 MiB": noise(t, 3300), "limit of 11 MiB": noise(t, 1500),
	} {
		assert.Contains(t, upload("image/png", file).Error.Message, reason)
	}
	assert.Equal(t, 1, w.Count("SELECT count(*) FROM community.attachments"))
}

func TestAnImageIsAsVisibleAsItsPost(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	insider, member, nobody := w.acme.Member("moderator"), w.acme.Member("member"), stacktest.Actor{}
	w.acme.RestrictedCategory("staff", insider)
	image := w.acme.Upload(insider)
	shows := "![](" + image.GetUrl() + ")"
	assert.True(t, w.sees(insider, image))
	assert.False(t, w.sees(member, image))

	topic := w.acme.TopicIn("staff", insider, "Plans", shows)
	pasted := w.acme.Topic(member, "What is this?", shows)
	w.must(w.Threads.UpdatePost(insider.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: pasted, Content: shows + " Odd."}))
	assert.False(t, w.sees(member, image), "knowing its URL is not enough")
	w.must(w.Threads.UpdateTopic(
		w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Category: new("general")},
	))
	assert.True(t, w.sees(nobody, image))

	edit := func(content string) {
		w.must(w.Threads.UpdatePost(w.acme.Owner.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: topic, Content: content}))
	}
	edit("No picture.")
	assert.False(t, w.sees(nobody, image))
	edit(shows)
	assert.True(t, w.sees(nobody, image), "going back to a revision brings it back")

	quoted := w.acme.Topic(member, "Quoted in the open", shows)
	for _, id := range []string{topic, quoted} {
		assert.True(t, w.sees(nobody, image))
		w.must(w.Threads.DeleteTopic(w.acme.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: id}))
	}
	assert.False(t, w.sees(nobody, image))
	assert.Equal(t, 1, w.Count("SELECT count(*) FROM community.unused_attachments"))
}

func TestAnAgentsImageWaitsWithItsWrite(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	agent := w.acme.GatedAgent()
	image := w.acme.Upload(agent)
	_, err := w.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: "Graphs", Content: "![](" + image.GetUrl() + ")",
	})
	id := stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]
	assert.False(t, w.sees(stacktest.Actor{}, image))
	assert.True(t, w.sees(w.acme.Owner, image))
	w.must(w.Approvals.Approve(w.acme.Owner.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: id}))
	w.settle()
	assert.True(t, w.sees(stacktest.Actor{}, image))
}
