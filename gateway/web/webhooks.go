package web

import (
	"google.golang.org/protobuf/proto"

	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func (s *site) webhookRoutes() {
	const webhooksPath, webhookPath = adminPath + "/webhooks", adminPath + "/webhooks/{id}"
	webhooks := listing("webhooks", "Webhooks", s.webhooks.ListWebhooks)
	s.page(webhooksPath, webhooks)
	s.form(webhooksPath, func(v *visit) error {
		if v.Secret == "" {
			return webhooks(v)
		}
		return s.webhookPage(v)
	}, showingSecret(s.webhooks.CreateWebhook))

	s.pageWithForm(webhookPath, s.webhookPage, simply(s.webhooks.UpdateWebhook, "The webhook is saved.", webhookPath))
	s.form(webhookPath+"/pause", s.webhookPage, simply(s.webhooks.UpdateWebhook, "", webhookPath))
	s.form(webhookPath+"/delete", s.webhookPage, simply(s.webhooks.DeleteWebhook, "The webhook is deleted.", webhooksPath))
	s.form(webhookPath+"/rotate", s.webhookPage, showingSecret(s.webhooks.RotateSecret))
	s.form(webhookPath+"/test", s.webhookPage, simply(s.webhooks.SendTestEvent, "A test event is queued. Reload to see how it went.", webhookPath))
	s.form(webhookPath+"/replay", s.webhookPage, simply(s.webhooks.ReplayFailed, "The failed deliveries are queued again.", webhookPath))
	s.form(webhookPath+"/deliveries/{delivery_id}/replay", s.webhookPage, simply(s.webhooks.ReplayDelivery, "The delivery is queued again.", webhookPath))
}

func showingSecret[Request proto.Message](call client[Request, *webhookv1.Webhook]) action {
	return func(v *visit) (string, error) {
		webhook, err := submit(v, call)
		if err == nil {
			v.Secret = webhook.GetSecret()
			v.r.SetPathValue("id", webhook.GetId())
		}
		return "", err
	}
}

// EventTypes are those that a webhook can choose from.
func (*visit) EventTypes() []string { return webhookv1.EventTypes }

func (s *site) webhookPage(v *visit) error {
	webhook, webhookErr := fetch(v, s.webhooks.GetWebhook)
	deliveries, err := fetch(v, s.webhooks.ListDeliveries)
	return render(v, "webhook", "Webhook", struct {
		*webhookv1.ListDeliveriesResponse
		Webhook *webhookv1.Webhook
	}{deliveries, webhook}, webhookErr, err)
}
