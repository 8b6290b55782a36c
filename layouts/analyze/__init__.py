"""The Analyze page. Its changing parts are `Markup` trees, which assets/scripts/analyze drives."""
