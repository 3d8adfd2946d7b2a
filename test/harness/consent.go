package harness

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
)

var inputField = regexp.MustCompile(`<input type="(?:hidden|checkbox)" name="([^"]+)" value="([^"]*)"`)

// Consent opens a client's authorization URL with this sign-in, allows all that it asks for, and returns where the browser is sent.
func (c Client) Consent(address string) *url.URL {
	c.tb.Helper()
	browse := func(method, address string, form url.Values) (*url.URL, string) {
		request, err := http.NewRequestWithContext(c.tb.Context(), method, address, strings.NewReader(form.Encode()))
		require.NoError(c.tb, err)
		request.AddCookie(&http.Cookie{Name: "hamlet_sign_in", Value: c.Key})
		response, err := http.DefaultTransport.RoundTrip(request)
		require.NoError(c.tb, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		require.NoError(c.tb, err)
		next, _ := response.Location()
		return next, string(page)
	}
	refusal, page := browse(http.MethodGet, address, nil)
	require.Nil(c.tb, refusal)
	form := url.Values{}
	for _, field := range inputField.FindAllStringSubmatch(page, -1) {
		form.Add(field[1], html.UnescapeString(field[2]))
	}
	next, page := browse(http.MethodPost, c.URL+"/oauth/authorize", form)
	require.NotNil(c.tb, next, page)
	return next
}

// RegisterClient registers an OAuth client, and returns its id.
func (c Client) RegisterClient(name, redirectURI string) string {
	c.tb.Helper()
	response, err := c.send(http.MethodPost, "/oauth/register", Object{"client_name": name, "redirect_uris": []string{redirectURI}})
	require.NoError(c.tb, err)
	require.Equal(c.tb, http.StatusCreated, response.Status, response.Raw)
	return response.Get("client_id").Str
}
