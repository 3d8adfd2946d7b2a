package scim

import (
	"time"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

type user struct {
	Schemas     []string `json:"schemas"`
	ID          string   `json:"id"`
	ExternalID  string   `json:"externalId,omitempty"`
	UserName    string   `json:"userName"`
	DisplayName string   `json:"displayName,omitempty"`
	Name        name     `json:"name,omitzero"`
	Emails      []email  `json:"emails,omitempty"`
	Active      bool     `json:"active"`
	Meta        meta     `json:"meta"`
}

type name struct {
	Given  string `json:"givenName,omitempty"`
	Family string `json:"familyName,omitempty"`
}

type email struct {
	Value   string  `json:"value"`
	Type    string  `json:"type"`
	Primary boolean `json:"primary"`
}

type meta struct {
	ResourceType string    `json:"resourceType"`
	Created      time.Time `json:"created"`
	LastModified time.Time `json:"lastModified"`
	Location     string    `json:"location"`
}

type userList struct {
	Schemas []string `json:"schemas"`
	Total   int32    `json:"totalResults"`
	Start   int      `json:"startIndex"`
	Count   int      `json:"itemsPerPage"`
	Users   []user   `json:"Resources"`
}

func (s Server) show(provisioned *communityv1.ProvisionedUser) user {
	a := provisioned.GetAttributes()
	shown := user{
		Schemas:     []string{userSchema},
		ID:          provisioned.GetId(),
		ExternalID:  a.GetExternalId(),
		UserName:    a.GetUserName(),
		DisplayName: a.GetDisplayName(),
		Name:        name{Given: a.GetGivenName(), Family: a.GetFamilyName()},
		Active:      a.GetActive(),
		Meta: meta{
			ResourceType: "User",
			Created:      provisioned.GetCreatedAt().AsTime(),
			LastModified: provisioned.GetUpdatedAt().AsTime(),
			Location:     s.Site.Path(usersPath + "/" + provisioned.GetId()),
		},
	}
	if a.GetEmail() != "" {
		shown.Emails = []email{{Value: a.GetEmail(), Type: "work", Primary: true}}
	}
	return shown
}
