package community_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func ban(id, email string) *communityv1.Record {
	record := &communityv1.BanRecord{Reason: "Spam"}
	if email != "" {
		record.EmailHash = fmt.Sprintf("%x", sha256.Sum256([]byte(email)))
	}
	return &communityv1.Record{Id: id, Kind: &communityv1.Record_Ban{Ban: record}}
}

func TestABanFindsItsPerson(t *testing.T) {
	t.Parallel()
	f := start(t)
	emailOf := func(person stacktest.Actor) string {
		me, err := f.Accounts.GetMe(person.Ctx, &communityv1.GetMeRequest{})
		require.NoError(t, err)
		return me.GetEmail()
	}
	banned := func(id string) bool {
		return f.Count("SELECT count(*) FROM community.current_bans WHERE user_id = $1", id) == 1
	}
	byID, member, outsider := f.Person("Known"), f.community.Member("moderator"), f.Person("Outsider")
	ended := ban("ended", "ended@example.com")
	ended.GetBan().Until = timestamppb.New(day(1))
	records := []*communityv1.Record{
		ban(byID.ID, ""), ban("1", emailOf(member)), ban("2", emailOf(outsider)), ban("3", "later@example.com"),
		ban(f.community.Owner.ID, ""), ended, ban("4", ""),
	}

	assert.Equal(t, []string{
		"created", "created", "created", "created", "is of an admin or an owner of this community, whom an import never bans",
		"has ended", "is of someone who has no account here, and no address to be known by",
	}, f.send(records...))
	assert.True(t, banned(byID.ID))
	assert.True(t, banned(member.ID))
	assert.False(t, banned(outsider.ID), "the list of bans would tell an admin whose address it is")

	f.Exec("INSERT INTO community.members SELECT community_id, $1, 'member' FROM community.bans LIMIT 1", outsider.ID)
	assert.True(t, banned(outsider.ID), "from the moment of joining")
	signUp := &communityv1.SignUpRequest{Name: "Later", Email: "Later@example.com", Password: stacktest.Password}
	later, err := f.Accounts.SignUp(t.Context(), signUp)
	require.NoError(t, err)
	assert.True(t, banned(later.GetId()))

	f.Exec("DELETE FROM community.bans")
	f.send(records...)
	assert.False(t, banned(byID.ID), "a ban that was lifted stays so")
}
