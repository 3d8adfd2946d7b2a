package web

import (
	"cmp"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) flagRoutes() {
	s.pageWithForm("/c/{community}/flag", needs("", func(v *visit) error { return render(v, "flag", "Flag for a moderator", struct{}{}) }),
		func(v *visit) (string, error) {
			if _, err := submit(v, s.flags.FlagContent); err != nil {
				return "", err
			}
			v.notify("Thank you. A moderator will take a look.")
			return local(cmp.Or(v.Carried("next"), v.In())), nil
		})

	queue := func(v *visit) error {
		list, err := s.flags.ListFlags(v.ctx, &communityv1.ListFlagsRequest{Community: v.slug(), Status: cmp.Or(v.Query("status"), "open"), Cursor: v.Query("cursor")})
		return render(v, "flags", "Flags", list, err)
	}
	s.page("/c/{community}/flags", queue)
	s.form("/c/{community}/flags/{id}/resolve", queue, simply(s.flags.ResolveFlag, "The flag is resolved.", "/c/{community}/flags"))
}
