# Prometheus alert rules for one tenant. Scrape /metrics with the token of one of its admins, as the job `tieout`.
groups:
  - name: tieout-spend
    rules:
      - alert: TieoutDailyBudgetNearlySpent
        expr: >
          tieout_model_cost_usd_today > 0.8 * tieout_daily_budget_cost_usd
          or tieout_model_calls_today > 0.8 * tieout_daily_budget_calls
        labels: {severity: warning}
        annotations: {summary: "Over 80% of today's budget for models is spent."}
      - alert: TieoutSpendingFast
        expr: increase(tieout_model_cost_usd_total[1h]) > 20
        labels: {severity: warning}
        annotations: {summary: "Models have cost over $20 in the last hour."}
  - name: tieout-failures
    rules:
      - alert: TieoutRunsFailing
        expr: tieout_runs{status="failed"} >= 3
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Three or more runs have failed in the last hour."}
      - alert: TieoutToolFailing
        expr: >
          tieout_tool_failures_last_hour / tieout_tool_calls_last_hour > 0.3
          and tieout_tool_calls_last_hour >= 10
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.tool }} fails in over 30% of its calls."}
      - alert: TieoutServerErrors
        expr: sum(rate(tieout_http_requests_total{status=~"5.."}[5m])) / sum(rate(tieout_http_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 1% of requests end in a server error."}
      - alert: TieoutDown
        expr: up{job="tieout"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The server does not answer, or the scraper's token has expired."}
