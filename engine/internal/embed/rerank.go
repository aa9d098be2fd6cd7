package embed

import "context"

// Rerank returns how well each document answers the query; higher is better.
// If the server refuses, the texts may be too long, and are cut shorter.
func (c *Client) Rerank(ctx context.Context, query string, documents []string) ([]float64, error) {
	for limit := MaxPassage; ; limit /= 3 {
		scores, err := c.rerank(ctx, query, documents, limit)
		if !blamesInput(err) || limit/3 < minSplit {
			return scores, c.describe(err)
		}
	}
}

func (c *Client) rerank(ctx context.Context, query string, documents []string, limit int) ([]float64, error) {
	request := struct {
		Model     string   `json:"model"`
		Query     string   `json:"query"`
		Documents []string `json:"documents"`
		TopN      int      `json:"top_n"`
	}{Model: c.model, Query: Clip(query, limit), TopN: len(documents)}
	for _, d := range documents {
		request.Documents = append(request.Documents, Clip(d, limit))
	}
	var reply struct {
		Results []struct {
			Index *int     `json:"index"`
			Score *float64 `json:"relevance_score"`
		} `json:"results"`
	}
	if err := c.post(ctx, append([]string{request.Query}, request.Documents...), request, &reply); err != nil {
		return nil, err
	}
	at, err := places(len(documents), len(reply.Results), func(i int) *int { return reply.Results[i].Index })
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(documents))
	for i, result := range reply.Results {
		if result.Score == nil || result.Index == nil {
			return nil, &replyError{reason: "it gave a result with no index or no score"}
		}
		scores[at[i]] = *result.Score
	}
	return scores, nil
}
