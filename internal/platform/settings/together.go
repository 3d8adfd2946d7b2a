package settings

import (
	"fmt"
	"strings"
)

// signInProblems are those that no variable has by itself.
func (s *Settings) signInProblems(getenv Getenv) (problems []string) {
	together := []string{oidcIssuer, oidcClientID, oidcClientSecret}
	for _, name := range together {
		if strings.TrimSpace(getenv(name)) == "" {
			problems = append(problems, name+" is required with the other settings of single sign-on")
		}
	}
	switch {
	case len(problems) < len(together):
		return problems
	case s.NoPasswords:
		return []string{passwordSignIn + " cannot be false without single sign-on, or nobody could sign in"}
	default:
		return nil
	}
}

// minPoolSize leaves a connection for other requests when slow work holds all that it can. In community, that is
// three exports and two writes to a locked community. In search, it is three indexers, the merger and the purge.
var minPoolSize = map[Part]int{Community: 6, Search: 6, Approvals: 2, Webhook: 2}

func (s *Settings) poolProblems(getenv Getenv, running []Part) []string {
	if _, err := parseCount(strings.TrimSpace(getenv(poolSize))); err != nil {
		return nil // It is unset, or already reported.
	}
	for _, part := range running {
		if least := minPoolSize[part]; s.PoolSize < least {
			return []string{fmt.Sprintf("%s must be at least %d for %s, or slow work could take every connection", poolSize, least, part)}
		}
	}
	return nil
}

// tlsProblems keeps half a configuration from passing for a whole one, which would leave calls in the clear.
func (s *Settings) tlsProblems(getenv Getenv) (problems []string) {
	isSet := func(name string) bool { return strings.TrimSpace(getenv(name)) != "" }
	needs := [][2]string{{tlsCert, tlsKey}, {tlsKey, tlsCert}, {tlsCA, tlsCert}, {natsCert, natsKey}, {natsKey, natsCert}}
	if s.TLS.Mutual {
		// With the system's roots, anyone with a public certificate would be let in.
		needs = append(needs, [2]string{tlsMutual, tlsCA})
	}
	for _, need := range needs {
		if isSet(need[0]) && !isSet(need[1]) {
			problems = append(problems, need[1]+" is required with "+need[0])
		}
	}
	if s.TLS.Cert != "" && s.TLS.Key != "" {
		if _, err := s.TLS.Load(); err != nil {
			problems = append(problems, tlsCert+", its key and its CA cannot be used: "+err.Error())
		}
	}
	return problems
}
