package community_test

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const scimToken = "a-token-for-the-provider"

func scim(t *testing.T, h *stacktest.Hamlet, method, path, body string) reply {
	t.Helper()
	return request(t, method, h.URL+"/scim/v2/Users"+path, "application/scim+json", scimToken, body)
}

func scimPatch(t *testing.T, h *stacktest.Hamlet, id string, operations ...string) reply {
	t.Helper()
	return scim(t, h, http.MethodPatch, "/"+id,
		`{"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": [`+strings.Join(operations, ",")+`]}`)
}

func scimUser(userName, more string) string {
	return `{"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": "` + userName + `", ` + cmp.Or(more, `"active": true`) + `}`
}

func TestSCIM(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	h := stacktest.Start(t, p.settings(), settings.Env{"HAMLET_SCIM_TOKEN": scimToken, "HAMLET_SIGNUP": "invite"})
	operator := h.Operator()
	create := func(t *testing.T, userName, more string) string {
		t.Helper()
		created := scim(t, h, http.MethodPost, "", scimUser(userName, more))
		require.Equal(t, http.StatusCreated, created.status, created.json)
		return created.text("id")
	}
	account := func(t *testing.T, id string) *communityv1.User {
		t.Helper()
		user, err := h.Accounts.GetUser(operator.Ctx, &communityv1.GetUserRequest{Id: id})
		require.NoError(t, err)
		return user
	}
	matching := func(t *testing.T, filter string) any {
		t.Helper()
		return scim(t, h, http.MethodGet, "?filter="+url.QueryEscape(filter), "").json["totalResults"]
	}
	signOn := func(t *testing.T, person claims) (string, error) {
		t.Helper()
		signIn, err := h.Accounts.FinishSingleSignOn(t.Context(), &communityv1.FinishSingleSignOnRequest{Answer: p.answerFor(t, h, person)})
		return signIn.GetUser().GetId(), err
	}

	t.Run("only its token opens it", func(t *testing.T) {
		for _, token := range []string{"", "wrong", operator.Key} {
			for _, path := range []string{"/Users", "/ServiceProviderConfig"} {
				assert.Equal(t, http.StatusUnauthorized, request(t, http.MethodGet, h.URL+"/scim/v2"+path, "", token, "").status)
			}
		}
		assert.Equal(t, http.StatusUnauthorized, request(t, http.MethodGet, stacktest.Start(t).URL+"/scim/v2/Users", "", "", "").status)
	})
	t.Run("as Okta uses it", func(t *testing.T) {
		const profile = `"name": {"givenName": "First", "familyName": "Hire"}, "externalId": "00u1", "groups": [], "password": "ignored here",
			"locale": "en-US", "emails": [{"value": "home@example.org"}, {"primary": true, "value": "Hire@example.com", "type": "work"}]`
		assert.EqualValues(t, 0, matching(t, `userName eq "hire@example.com"`))
		id := create(t, "Hire@example.com", profile)
		assert.EqualValues(t, 1, matching(t, `userName eq "hire@EXAMPLE.com"`))
		assert.Equal(t, []string{"First Hire", "hire@example.com"}, []string{account(t, id).GetName(), account(t, id).GetEmail()})
		again := scim(t, h, http.MethodPost, "", scimUser("hire@example.com", ""))
		assert.Equal(t, []any{http.StatusConflict, "uniqueness"}, []any{again.status, again.text("scimType")})

		person := claims{"sub": "00u1", "email": "hire@example.com"}
		_, err := signOn(t, person.with("email_verified", false))
		stacktest.RequireCode(t, apierr.Forbidden, err)
		signedIn, err := signOn(t, person.with("email_verified", true))
		require.NoError(t, err)
		assert.Equal(t, id, signedIn)
		_, err = signOn(t, claims{"sub": "a second", "email": "hire@example.com", "email_verified": true})
		require.Error(t, err)

		replaced := scim(t, h, http.MethodPut, "/"+id, scimUser("hire@example.com", strings.Replace(profile, "First", "Second", 1)))
		assert.Equal(t, map[string]any{"givenName": "Second", "familyName": "Hire"}, replaced.json["name"])
		assert.Equal(t, "Second Hire", account(t, id).GetName())

		assert.Equal(t, false, scimPatch(t, h, id, `{"op": "replace", "value": {"active": false}}`).json["active"])
		_, err = signOn(t, person)
		stacktest.RequireCode(t, apierr.Forbidden, err)
		scimPatch(t, h, id, `{"op": "replace", "value": {"active": true}}`)
		_, err = signOn(t, person)
		require.NoError(t, err)
	})
	t.Run("as Entra ID uses it", func(t *testing.T) {
		const enterprise = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
		id := create(t, "analyst@example.com", `"externalId": "analyst", "displayName": "An analyst", "active": true, "roles": [],
			"meta": {"resourceType": "User"}, "`+enterprise+`": {"department": "Data"}`)
		assert.EqualValues(t, 1, matching(t, `externalId eq "analyst"`))
		patched := scimPatch(t, h, id,
			`{"op": "Replace", "path": "emails[type eq \"work\"].value", "value": "lead@example.com"}`,
			`{"op": "Add", "path": "emails[type eq \"home\"].value", "value": "home@example.org"}`,
			`{"op": "Replace", "path": "displayName", "value": "A lead"}`,
			`{"op": "Add", "path": "`+enterprise+`:manager", "value": "`+operator.ID+`"}`,
			`{"op": "Replace", "value": {"name.familyName": "Lead", "`+enterprise+`:department": "Platform"}}`,
			`{"op": "Remove", "path": "title"}`,
			`{"op": "Replace", "path": "active", "value": "False"}`)
		require.Equal(t, http.StatusOK, patched.status, patched.json)
		user := account(t, id)
		assert.Equal(t, []any{"A lead", "lead@example.com", true}, []any{user.GetName(), user.GetEmail(), user.GetDeactivated()})
		assert.Equal(t, map[string]any{"familyName": "Lead"}, patched.json["name"])
		assert.EqualValues(t, 1, matching(t, `emails[type eq "work"].value eq "lead@example.com"`))

		assert.Equal(t, http.StatusNoContent, scim(t, h, http.MethodDelete, "/"+id, "").status)
		assert.Equal(t, http.StatusNotFound, scim(t, h, http.MethodGet, "/"+id, "").status)
		assert.EqualValues(t, 0, matching(t, `userName eq "analyst@example.com"`))
		assert.Equal(t, id, create(t, "lead@example.com", `"externalId": "analyst"`))
		assert.False(t, account(t, id).GetDeactivated())
		scim(t, h, http.MethodDelete, "/"+id, "")
		assert.NotEqual(t, id, create(t, "lead@example.com", `"externalId": "a successor"`))
		assert.True(t, account(t, id).GetDeactivated())
	})
	t.Run("it comes to manage an account that had no address", func(t *testing.T) {
		withoutAddress := func(subject string) string {
			person := h.Person(subject)
			h.Exec("UPDATE community.users SET email = '', password_hash = NULL WHERE id = $1", person.ID)
			h.Exec("INSERT INTO community.identities VALUES ($1, $2, $3)", p.URL, subject, person.ID)
			return person.ID
		}
		assert.Equal(t, withoutAddress("00u2"), create(t, "known@example.com", `"externalId": "00u2"`))

		inUse, second := withoutAddress("opaque"), create(t, "twice@example.com", `"externalId": "twice"`)
		signedIn, err := signOn(t, claims{"sub": "opaque", "email": "twice@example.com", "xms_edov": true})
		require.NoError(t, err)
		assert.Equal(t, []string{inUse, "twice@example.com"}, []string{signedIn, account(t, inUse).GetEmail()})
		assert.EqualValues(t, 1, matching(t, `userName eq "twice@example.com"`))
		assert.Equal(t, second, scimPatch(t, h, second, `{"op": "replace", "path": "active", "value": false}`).text("id"))
		assert.True(t, account(t, inUse).GetDeactivated())
	})
	t.Run("it adopts an account that has a password, but gives it to no identity", func(t *testing.T) {
		person := h.Person("Earlier")
		assert.EqualValues(t, 1, matching(t, `userName eq "`+person.Email+`"`))
		assert.Equal(t, http.StatusOK, scimPatch(t, h, person.ID, `{"op": "add", "path": "externalId", "value": "e"}`).status)
		assert.Equal(t, "Earlier", account(t, person.ID).GetName())
		_, err := signOn(t, claims{"sub": "e", "email": person.Email, "email_verified": true})
		require.Error(t, err)
	})
	t.Run("a deactivation holds, whatever else is sent", func(t *testing.T) {
		id := create(t, "leaver@example.com", "")
		refused := scim(t, h, http.MethodPut, "/"+id, scimUser("leaver@example.com", `"active": false, "emails": [{"value": "`+operator.Email+`"}]`))
		assert.Equal(t, http.StatusConflict, refused.status)
		assert.True(t, account(t, id).GetDeactivated())

		id = create(t, "suspended@example.com", "")
		_, err := h.Accounts.DeactivateUser(operator.Ctx, &communityv1.DeactivateUserRequest{Id: id})
		require.NoError(t, err)
		assert.Equal(t, false, scim(t, h, http.MethodPut, "/"+id, scimUser("suspended@example.com", "")).json["active"])
	})
	t.Run("pages, and bad input", func(t *testing.T) {
		page := scim(t, h, http.MethodGet, "?startIndex=2&count=2", "")
		assert.Len(t, page.json["Resources"], 2)
		assert.EqualValues(t, h.Count("SELECT count(*) FROM community.users")-h.Count("SELECT count(*) FROM community.provisioned_users WHERE deleted"), page.json["totalResults"])
		assert.Empty(t, scim(t, h, http.MethodGet, "?startIndex=99999999999", "").json["Resources"])
		for _, path := range []string{"/unknown", "/%FF", "/00000000-0000-4000-8000-000000000000"} {
			assert.Equal(t, http.StatusNotFound, scim(t, h, http.MethodGet, path, "").status, path)
		}
		assert.Equal(t, "invalidFilter", scim(t, h, http.MethodGet, "?filter="+url.QueryEscape(`userName co "a"`), "").text("scimType"))
		for _, body := range []string{
			`{`, scimUser(" ", ""), scimUser(`a\u0000`, ""), scimUser(strings.Repeat("a", 257), ""), scimUser("a", `"emails": [{"value": "a"}]`),
		} {
			assert.Equal(t, http.StatusBadRequest, scim(t, h, http.MethodPost, "", body).status, body)
		}
	})
}
