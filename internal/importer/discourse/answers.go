package discourse

import (
	"encoding/json"
	"time"
)

// These are the parts of Discourse's answers that an import reads.
type (
	categoryList struct {
		List *struct {
			Categories []category `json:"categories"`
		} `json:"category_list"`
	}
	categoryDetails struct {
		Category category `json:"category"`
	}
	category struct {
		ID            int        `json:"id"`
		ParentID      int        `json:"parent_category_id"`
		Name          string     `json:"name"`
		Slug          string     `json:"slug"`
		Description   string     `json:"description"`
		Restricted    bool       `json:"read_restricted"`
		Subcategories []category `json:"subcategory_list"`
	}
	topicList struct {
		List struct {
			Topics []topic `json:"topics"`
			More   string  `json:"more_topics_url"`
		} `json:"topic_list"`
	}
	postList struct {
		Posts []post `json:"latest_posts"`
	}
	topic struct {
		ID         int        `json:"id"`
		Title      string     `json:"title"`
		CategoryID int        `json:"category_id"`
		Archetype  string     `json:"archetype"`
		Visible    *bool      `json:"visible"`
		Closed     bool       `json:"closed"`
		Archived   bool       `json:"archived"`
		DeletedAt  *time.Time `json:"deleted_at"`
		Tags       []tag      `json:"tags"`
		Stream     struct {
			Posts []post `json:"posts"`
			IDs   []int  `json:"stream"`
		} `json:"post_stream"`
	}
	post struct {
		ID          int        `json:"id"`
		TopicID     int        `json:"topic_id"`
		Number      int        `json:"post_number"`
		ReplyTo     int        `json:"reply_to_post_number"`
		Type        int        `json:"post_type"`
		UserID      int        `json:"user_id"`
		Username    string     `json:"username"`
		Name        string     `json:"name"`
		Cooked      string     `json:"cooked"`
		CreatedAt   time.Time  `json:"created_at"`
		UpdatedAt   time.Time  `json:"updated_at"`
		Version     int        `json:"version"`
		Hidden      bool       `json:"hidden"`
		UserDeleted bool       `json:"user_deleted"`
		DeletedAt   *time.Time `json:"deleted_at"`
		Accepted    bool       `json:"accepted_answer"`
		Actions     []struct {
			ID    int   `json:"id"`
			Count int32 `json:"count"`
		} `json:"actions_summary"`
	}
	emails struct {
		Email string `json:"email"`
	}
)

// tag is a string, or in newer versions an object.
type tag string

func (t *tag) UnmarshalJSON(written []byte) error {
	var object struct {
		Name string `json:"name"`
	}
	err := json.Unmarshal(written, &object)
	if err != nil {
		err = json.Unmarshal(written, &object.Name)
	}
	*t = tag(object.Name)
	return err
}

// isListed is false for a private message, and for an unlisted or a deleted topic. A banner is a topic that is shown on every page.
func (t topic) isListed() bool {
	return (t.Archetype == "regular" || t.Archetype == "banner") && (t.Visible == nil || *t.Visible) && t.DeletedAt == nil
}

// isShown is false for a whisper, a note of a moderator's action, and a hidden or a deleted post.
func (p post) isShown() bool {
	const regular = 1
	return p.Type == regular && !p.Hidden && !p.UserDeleted && p.DeletedAt == nil
}

func (p post) likes() int32 {
	const like = 2
	for _, action := range p.Actions {
		if action.ID == like {
			return action.Count
		}
	}
	return 0
}
