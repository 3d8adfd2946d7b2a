package web

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func (s *site) webhookRoutes() {
	const webhooksPath = adminPath + "/webhooks"
	const webhookPath = webhooksPath + "/{id}"
	s.pageWithForm(webhooksPath, s.webhooksPage, secretAction(s.webhooks.CreateWebhook))
	s.pageWithForm(webhookPath, s.webhookPage, rpcAction(s.webhooks.UpdateWebhook, "The webhook is saved.", webhookPath))
	s.form(webhookPath+"/pause", s.webhookPage, func(v *visit) (outcome, error) {
		webhook, err := submit(v, s.webhooks.UpdateWebhook)
		return outcome{Next: v.fillPath(webhookPath), Notice: succeeded("The webhook is %s.", webhook.GetStatus())}, err
	})
	s.form(webhookPath+"/delete", s.webhookPage, rpcAction(s.webhooks.DeleteWebhook, "The webhook is deleted.", webhooksPath))
	s.form(webhookPath+"/rotate", s.webhookPage, secretAction(s.webhooks.RotateSecret))
	s.form(webhookPath+"/test", s.webhookPage,
		rpcAction(s.webhooks.SendTestEvent, "A test event is queued. Reload to see how it went.", webhookPath))
	s.form(webhookPath+"/replay", s.webhookPage, func(v *visit) (outcome, error) {
		response, err := submit(v, s.webhooks.ReplayFailed)
		done := outcome{Next: v.fillPath(webhookPath), Notice: succeeded("No delivery has failed, so nothing was queued.")}
		if replayed := response.GetReplayed(); replayed > 0 {
			done.Notice = succeeded("%s queued again.", count(replayed, "delivery is", "deliveries are"))
		}
		return done, err
	})
	s.form(webhookPath+"/deliveries/{delivery_id}/replay", s.webhookPage,
		keepListPosition(rpcAction(s.webhooks.ReplayDelivery, "The delivery is queued again.", webhookPath)))
}

func secretAction[Request proto.Message](call rpcMethod[Request, *webhookv1.Webhook]) action {
	return func(v *visit) (outcome, error) {
		webhook, err := submit(v, call)
		return outcome{Next: v.In("admin", "webhooks", webhook.GetId()), Secret: webhook.GetSecret()}, err
	}
}

// EventTypes are those that a webhook can choose from.
func (*visit) EventTypes() []string { return eventtype.Public }

func (s *site) webhooksPage(v *visit) error {
	webhooks, err := fetch(v, s.webhooks.ListWebhooks)
	if err != nil {
		return err
	}
	categories, err := s.webhookCategories(v, nil)
	return render(v, "webhooks", "Webhooks", struct {
		*webhookv1.ListWebhooksResponse
		Categories []*communityv1.Category
	}{webhooks, categories}, err)
}

func (s *site) webhookPage(v *visit) error {
	webhook, err := fetch(v, s.webhooks.GetWebhook)
	if err != nil {
		return err
	}
	deliveries, err := fetch(v, s.webhooks.ListDeliveries)
	if err != nil {
		return err
	}
	categories, err := s.webhookCategories(v, webhook.GetCategories())
	return render(v, "webhook", "Webhook", struct {
		*webhookv1.ListDeliveriesResponse
		Webhook    *webhookv1.Webhook
		Categories []*communityv1.Category
	}{deliveries, webhook, categories}, err)
}

// webhookCategories lists the categories that a webhook can choose. It includes deleted ones that the webhook still names: saving the
// form without them could leave the filter empty, which means every open category.
func (s *site) webhookCategories(v *visit, named []string) ([]*communityv1.Category, error) {
	categories, err := v.categories()
	for _, category := range categories {
		if len(category.GetGroups()) > 0 {
			category.Name += " (restricted)"
		}
	}
	for _, slug := range named {
		if !slices.ContainsFunc(categories, func(c *communityv1.Category) bool { return c.GetSlug() == slug }) {
			categories = append(categories, &communityv1.Category{Slug: slug, Name: slug + " (deleted)"})
		}
	}
	return categories, err
}

// isRetrying reports whether a delivery is pending because its last attempt failed.
func isRetrying(delivery *webhookv1.Delivery) bool {
	attempts := delivery.GetAttempts()
	return delivery.GetStatus() == "pending" && len(attempts) > 0 && attempts[len(attempts)-1].GetStatusCode().GetValue()/100 != 2
}
