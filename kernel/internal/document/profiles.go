package document

// The members about models, and those of 1.0.0 that became profiles.

func modelPolicyShape() *shape {
	policy := func() *shape {
		return texts("preferred", "vendor").and(
			member{"tier", oneOf("economy", "mid", "flagship", "reasoning"), ""},
			member{"task_class", oneOf("extract", "transform", "generate", "reason", "judge", "plan", "code", "chat", "embed"), ""},
			member{"model_id", text().atLeast(1).ruled(pinsModel), ""},
			member{"fallbacks", list(text()), ""},
			member{"temperature", number().atLeast(0).atMost(2), ""},
			member{"max_output_tokens", integer().atLeast(1), ""},
			member{"seed", integer(), ""},
			member{"max_cost_usd", number().atLeast(0), ""},
		)
	}
	return policy().and(member{"per_step", mapOf(policy()), ""})
}

func toolPolicyShape() *shape {
	return object(
		member{"allowed", list(text()), ""},
		member{"denied", list(text()), ""},
		member{"require_approval", flag(), ""},
	)
}

func personaShape() *shape {
	return texts("language", "tone", "system_prompt", "greeting").and(
		member{"max_sentences", integer().atLeast(1), ""},
		member{"rules", list(text()), ""},
	)
}

func uiShape() *shape {
	return texts("icon", "category").and(
		member{"color", spelled(`^#[0-9a-fA-F]{6}$`, "#rrggbb"), ""},
		member{"card", texts("badge").and(
			member{"layout", oneOf("compact", "detailed", "hero"), ""},
			member{"show_metrics", flag(), ""},
			member{"show_cost", flag(), ""},
		), ""},
		member{"widget", texts("greeting", "placeholder", "badge_text").and(
			member{"position", oneOf("bottom-right", "bottom-left", "top-right", "top-left"), ""},
			member{"auto_open", flag(), ""},
		), ""},
	)
}

func metricsShape() *shape {
	return list(texts("name", "help").and(member{"type", oneOf("counter", "gauge", "histogram"), ""}).needing("name", "type", "help"))
}

func billingShape() *shape {
	return texts("wallet").and(
		member{"model", oneOf("free", "usage", "subscription"), ""},
		member{"cost_cap_daily_usd", number().atLeast(0), ""},
		member{"tiers", list(texts("name").and(
			member{"price_usd", number().atLeast(0), ""},
			member{"quota", integer().atLeast(0), ""},
		).needing("name", "price_usd", "quota")), ""},
	)
}
