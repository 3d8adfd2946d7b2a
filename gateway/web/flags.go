package web

import (
	"cmp"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) flagRoutes() {
	flagPage := func(v *visit) error { return render(v, "flag", "Flag for a moderator", struct{}{}) }
	s.pageWithForm("/c/{community}/flag", needs("member", flagPage), s.flag)

	queue := func(v *visit) error {
		list, err := s.flags.ListFlags(v.ctx, &communityv1.ListFlagsRequest{
			Community: v.slug(),
			Status:    cmp.Or(v.Query("status"), "open"),
			Cursor:    v.Query("cursor"),
		})
		return render(v, "flags", "Flags", list, err)
	}
	s.page("/c/{community}/flags", queue)
	s.form("/c/{community}/flags/{id}/resolve", queue,
		keepListPosition(rpcAction(s.flags.ResolveFlag, "The flag is resolved.", "/c/{community}/flags")))
}

func (s *site) flag(v *visit) (outcome, error) {
	flag, err := submit(v, s.flags.FlagContent)
	done := outcome{Next: local(cmp.Or(v.Param("next"), v.In())), Notice: succeeded("Thank you. A moderator will take a look.")}
	if flag.GetReplayed() {
		done.Notice = succeeded("You have flagged this in the same words already. That flag still waits for a moderator.")
	}
	return done, err
}
