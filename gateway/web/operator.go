package web

const operatorPath = "/operator"

func (s *site) operatorRoutes() {
	accounts := listing("operator", "Accounts", s.accounts.ListUsers)
	s.page(operatorPath, accounts)
	s.form(operatorPath+"/accounts/{id}", accounts, keepListPosition(s.changeAccount))
	s.form(operatorPath+"/accounts/{id}/reset", accounts, func(v *visit) (outcome, error) {
		link, err := submit(v, s.accounts.CreatePasswordResetLink)
		return outcome{Next: operatorPath, Secret: link.GetUrl()}, err
	})
	s.form(operatorPath+"/accounts/{id}/erase", accounts,
		keepListPosition(rpcAction(s.redactions.EraseUser, "The account is erased.", operatorPath)))
	s.page(operatorPath+"/mail", listing("mail", "Mail", s.mail.GetMailQueue))
}

func (s *site) changeAccount(v *visit) (outcome, error) {
	user, err := submit(v, s.accounts.UpdateUser)
	done := outcome{Next: operatorPath}
	switch activation := v.r.PostForm.Has("deactivated"); {
	case v.r.PostForm.Has("email"):
		done.Notice = succeeded("%s has the verified address %s.", user.GetName(), user.GetEmail())
	case activation && user.GetDeactivated():
		done.Notice = succeeded("%s is deactivated. Their sign-ins and keys have ended.", user.GetName())
	case activation:
		done.Notice = succeeded("%s can sign in again. Their old keys stay revoked.", user.GetName())
	case user.GetOperator():
		done.Notice = succeeded("%s is an operator now.", user.GetName())
	default:
		done.Notice = succeeded("%s is no longer an operator.", user.GetName())
	}
	return done, err
}
