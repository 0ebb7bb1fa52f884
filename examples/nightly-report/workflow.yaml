# Counts the tickets that examples/triage stored, has a model write them up, and mails that once a person agrees.
# It needs HANDLOOM_SQL_DB_PATH, the SMTP connection `default` (see docs/workflows.md), and email under [identity].
#   handloom schedule add '0 2 * * *' examples/nightly-report --input '{"to": "ops@example.com"}'
#   handloom worker
# In the morning: handloom runs --status waiting, and handloom runs approve ID
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: nightly-report
  description: Mails a report of the tickets, after an approval.
  targetActionId: send
resources:
  - actionId: counts
    validations:
      required: [to]
      rules: [{ field: to, type: email }]
    sql:
      connectionName: default
      query: SELECT team, COUNT(*) AS tickets FROM tickets GROUP BY team ORDER BY team
      format: rows

  - actionId: draft
    requires: [counts]
    chat:
      prompt: "Report in three sentences how many tickets each team has: {{ counts }}"

  - actionId: sign
    requires: [draft]
    approval:
      message: "Send this to {{ input.to }}?\n\n{{ llm.response('draft') }}"
      # It ends before the next night's firing, which would be skipped while this run waits.
      timeout: 20h

  - actionId: send
    requires: [sign]
    email:
      smtpConnection: default
      to: "{{ input.to }}"
      subject: Tickets by team
      body: "{{ llm.response('draft') }}"
