package scim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s Server) create(w http.ResponseWriter, r *http.Request) error {
	attributes := &communityv1.ProvisionedAttributes{}
	if err := readUser(r, attributes); err != nil {
		return err
	}
	created, err := s.Service.CreateProvisionedUser(r.Context(), &communityv1.CreateProvisionedUserRequest{Attributes: attributes})
	if err != nil {
		return err
	}
	shown := s.show(created)
	w.Header().Set("Location", shown.Meta.Location)
	return writeJSON(w, http.StatusCreated, shown)
}

func (s Server) get(w http.ResponseWriter, r *http.Request) error {
	found, err := s.Service.GetProvisionedUser(r.Context(), &communityv1.GetProvisionedUserRequest{Id: idOf(r)})
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, s.show(found))
}

// replace clears the names that are left out. It keeps the address and `active`, since clearing those would lock the person out.
func (s Server) replace(w http.ResponseWriter, r *http.Request) error {
	attributes := &communityv1.ProvisionedAttributes{ExternalId: new(""), DisplayName: new(""), GivenName: new(""), FamilyName: new("")}
	if err := readUser(r, attributes); err != nil {
		return err
	}
	return s.update(w, r, attributes)
}

type patchRequest struct {
	Operations []struct {
		Op, Path string
		Value    json.RawMessage
	}
}

func (s Server) patch(w http.ResponseWriter, r *http.Request) error {
	var patch patchRequest
	if err := readJSON(r, &patch); err != nil {
		return err
	}
	if len(patch.Operations) == 0 {
		return apierr.Invalid("Operations", "must list at least one")
	}
	attributes := &communityv1.ProvisionedAttributes{}
	for _, operation := range patch.Operations {
		switch strings.ToLower(operation.Op) {
		case "add", "replace":
		case "remove":
			operation.Value = null
		default:
			return apierr.Invalid("op", "must be add, replace or remove")
		}
		if err := set(attributes, operation.Path, operation.Value); err != nil {
			return err
		}
	}
	return s.update(w, r, attributes)
}

func (s Server) update(w http.ResponseWriter, r *http.Request, attributes *communityv1.ProvisionedAttributes) error {
	updated, err := s.Service.UpdateProvisionedUser(r.Context(), &communityv1.UpdateProvisionedUserRequest{
		Id: idOf(r), Attributes: attributes,
	})
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, s.show(updated))
}

func (s Server) delete(w http.ResponseWriter, r *http.Request) error {
	if _, err := s.Service.DeleteProvisionedUser(r.Context(), &communityv1.DeleteProvisionedUserRequest{Id: idOf(r)}); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s Server) list(w http.ResponseWriter, r *http.Request) error {
	const maxStart = 1_000_000_000
	query := r.URL.Query()
	start, startErr := strconv.Atoi(cmp.Or(query.Get("startIndex"), "1"))
	count, countErr := strconv.Atoi(cmp.Or(query.Get("count"), "100"))
	if startErr != nil || countErr != nil {
		return apierr.New(apierr.InvalidRequest, "startIndex and count must be whole numbers.")
	}
	start = min(max(start, 1), maxStart)
	request := &communityv1.ListProvisionedUsersRequest{Offset: int32(start - 1), Limit: int32(min(max(count, 0), maxPageSize))}
	if err := setFilter(request, query.Get("filter")); err != nil {
		return err
	}
	found, err := s.Service.ListProvisionedUsers(r.Context(), request)
	if err != nil {
		return err
	}
	page := userList{Schemas: []string{listSchema}, Total: found.GetTotal(), Start: start, Count: len(found.GetUsers()), Users: []user{}}
	for _, one := range found.GetUsers() {
		page.Users = append(page.Users, s.show(one))
	}
	return writeJSON(w, http.StatusOK, page)
}

// idOf turns an id that gRPC could not carry into one that is not found.
func idOf(r *http.Request) string { return strings.ToValidUTF8(r.PathValue("id"), "?") }

func readUser(r *http.Request, into *communityv1.ProvisionedAttributes) error {
	var body json.RawMessage
	if err := readJSON(r, &body); err != nil {
		return err
	}
	return set(into, "", body)
}

func readJSON[T json.RawMessage | patchRequest](r *http.Request, into *T) error {
	body, err := httpserve.ReadBody(r, input.MaxBytes)
	if err == nil && json.Unmarshal(body, into) != nil {
		return apierr.New(apierr.InvalidRequest, "The body is not a SCIM message in JSON.")
	}
	return err
}
