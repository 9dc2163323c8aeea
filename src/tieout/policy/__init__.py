"""Who may do what. Levels come from tools, actions and data, so no model or document can talk one down."""
