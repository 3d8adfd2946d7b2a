package origin

import "strings"

// A secret starts with its kind, so that people and secret scanners can tell what they have found.
const (
	AgentKeyPrefix = "hmlt_live_"
	UserKeyPrefix  = "hmlt_u_"
	SignInPrefix   = "hmlt_s_"

	AccessTokenPrefix  = "hmlt_at_"
	RefreshTokenPrefix = "hmlt_rt_"
)

// Bearer returns the secret in the Authorization header, or "" if it has another form.
func (o Origin) Bearer() string {
	words := strings.Fields(o.Authorization)
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return ""
	}
	return words[1]
}
