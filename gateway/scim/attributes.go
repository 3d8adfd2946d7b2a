package scim

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

var (
	null = json.RawMessage("null")

	// The account's one address is shown as both the primary one and the one for work.
	ownAddress = regexp.MustCompile(`^emails\[(type eq "work"|primary eq "?true"?)\]`)
	comparison = regexp.MustCompile(`^(.+) (?i:eq) ("(?:[^"\\]|\\.)*")$`)

	errFilter = apierr.New(apierr.InvalidRequest,
		`A filter must compare userName, externalId or emails.value with eq, as in: userName eq "someone@example.com".`)
)

// boolean also reads "True" and "False", which Entra ID sends.
type boolean bool

func (b *boolean) UnmarshalJSON(value []byte) error {
	if string(value) == "null" {
		return nil
	}
	parsed, err := strconv.ParseBool(strings.Trim(string(value), `"`))
	*b = boolean(parsed)
	return err
}

// attributeOf reduces a path to the form "name.givenname".
func attributeOf(path string) string {
	path = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(path)), strings.ToLower(userSchema)+":")
	return ownAddress.ReplaceAllString(path, "emails")
}

// set stores the value of the attribute at a path, or of the whole user if the path is empty. Null clears it.
func set(to *communityv1.ProvisionedAttributes, path string, value json.RawMessage) (err error) {
	texts := map[string]**string{
		"username":        &to.UserName,
		"externalid":      &to.ExternalId,
		"displayname":     &to.DisplayName,
		"name.givenname":  &to.GivenName,
		"name.familyname": &to.FamilyName,
		"emails.value":    &to.Email,
	}
	switch attribute := attributeOf(path); {
	case attribute == "":
		return setParts(to, "", value)
	case attribute == "name":
		return setParts(to, "name.", value)
	case attribute == "emails":
		to.Email, err = primaryAddress(value)
	case attribute == "active" && !slices.Equal(value, null):
		var active boolean
		err = json.Unmarshal(value, &active)
		to.Active = new(bool(active))
	case texts[attribute] != nil:
		*texts[attribute] = new("")
		err = json.Unmarshal(value, *texts[attribute])
	}
	if err != nil {
		return apierr.Invalid(path, "has a value of the wrong type")
	}
	return nil
}

func setParts(to *communityv1.ProvisionedAttributes, prefix string, object json.RawMessage) error {
	var parts map[string]json.RawMessage
	if err := json.Unmarshal(object, &parts); err != nil {
		return apierr.Invalid(cmp.Or(strings.TrimSuffix(prefix, "."), "value"), "must be an object")
	}
	for key, value := range parts {
		if attributeOf(key) == "" { // It would name the object itself, to any depth.
			continue
		}
		if err := set(to, prefix+key, value); err != nil {
			return err
		}
	}
	return nil
}

// primaryAddress takes one entry of `emails`, or a list. In a list with no primary one, it is the first that is for work or for anything.
func primaryAddress(value json.RawMessage) (*string, error) {
	entries := make([]email, 1)
	if json.Unmarshal(value, &entries[0]) != nil {
		if err := json.Unmarshal(value, &entries); err != nil {
			return nil, err
		}
	}
	at := slices.IndexFunc(entries, func(e email) bool { return bool(e.Primary) })
	if at < 0 {
		at = slices.IndexFunc(entries, func(e email) bool { return e.Type == "work" || e.Type == "" })
	}
	if at < 0 {
		return new(""), nil
	}
	return &entries[at].Value, nil
}

// setFilter takes the filters by which providers look a user up.
func setFilter(request *communityv1.ListProvisionedUsersRequest, filter string) error {
	if filter == "" {
		return nil
	}
	var value string
	match := comparison.FindStringSubmatch(strings.TrimSpace(filter))
	if match == nil || json.Unmarshal([]byte(match[2]), &value) != nil {
		return errFilter
	}
	switch attributeOf(match[1]) {
	case "username":
		request.UserName = &value
	case "externalid":
		request.ExternalId = &value
	case "emails", "emails.value":
		request.Email = &value
	default:
		return errFilter
	}
	return nil
}
