package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/test/harness"
)

func TestConsentLeadsBackToTheClient(t *testing.T) {
	t.Parallel()
	site := harness.StartDev(t, t.TempDir())
	client := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "?", r.URL.RawQuery) }))
	defer client.Close()
	verifier := oauth2.GenerateVerifier()
	config := oauth2.Config{
		ClientID:    site.Operator.RegisterClient("<b>Editor</b>", "http://127.0.0.1/back"),
		RedirectURL: client.URL + "/back",
		Endpoint:    oauth2.Endpoint{AuthURL: site.URL + "/oauth/authorize", TokenURL: site.URL + "/oauth/token"},
	}
	start := config.AuthCodeURL("s", oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", site.URL+"/c/demo/mcp/oauth"))
	b := newTab(t, site, client.URL)
	received := func() url.Values {
		address, err := url.Parse(b.text("body"))
		require.NoError(t, err)
		return address.Query()
	}

	b.open(start)
	b.fill("Email address", site.Email)
	b.fill("Password", site.Password)
	b.follow("Sign in")
	assert.Equal(t, "Connect <b>Editor</b>", b.text("h1"))
	assert.Contains(t, b.text("main"), client.Listener.Addr().String())
	b.follow("Deny")
	assert.Equal(t, "access_denied", received().Get("error"))

	b.open(start)
	b.do(chromedp.Click(b.last("label", "Read members' profiles", "")))
	b.follow("Allow")
	token, err := config.Exchange(t.Context(), received().Get("code"), oauth2.VerifierOption(verifier))
	require.NoError(t, err)
	assert.NotContains(t, token.Extra("scope"), "user:read")
	agent := site.Operator.As(token.AccessToken)
	agent.MCP("/c/demo/mcp/oauth").OK("list_categories", nil)

	b.open("/c/demo/connect")
	b.follow("<b>Editor</b>")
	b.follow("Revoke")
	refused, err := agent.PostTool("/c/demo/mcp/oauth", "list_categories", nil)
	require.NoError(t, err)
	assert.Equal(t, http.StatusUnauthorized, refused.Status)
}
