# A service that sorts tickets with a model, stores them, and pages someone for those that are urgent.
#   export HANDLOOM_SQL_DB_PATH=tickets.db PAGER_URL=https://pager.example.com/alerts HANDLOOM_API_AUTH_TOKEN=choose-one
#   handloom run examples/triage --dev
#   curl -H 'X-Api-Key: choose-one' -d '{"id": "T-1", "text": "Nobody can log in"}' http://127.0.0.1:16395/tickets
# With `Prefer: respond-async` the client need not wait, and the run survives a restart.
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: triage
  description: Gives a support ticket its team and its urgency.
  targetActionId: answer
settings:
  apiServer:
    maxConcurrent: 8
    routes:
      - { path: /tickets, methods: [POST] }
resources:
  - actionId: sort
    validations:
      required: [id, text]
      rules:
        - { field: id, type: string, maxLength: 40 }
        - { field: text, type: string, maxLength: 8000 }
    chat:
      system: You sort support tickets. One is urgent if it keeps customers from working.
      prompt: "{{ input.text }}"
      jsonSchema:
        type: object
        required: [team, urgent]
        properties:
          team: { enum: [billing, technical, sales] }
          urgent: { type: boolean }
    onError: { action: retry, maxRetries: 3, retryDelay: 2s }

  - actionId: store
    requires: [sort]
    sql:
      connectionName: default
      transaction: true
      queries:
        - query: CREATE TABLE IF NOT EXISTS tickets (id VARCHAR(40) PRIMARY KEY, team TEXT, text TEXT)
        # A ticket that is sent twice is stored once.
        - query: INSERT INTO tickets VALUES ({{ input.id }}, {{ sort.team }}, {{ input.text }}) ON CONFLICT DO NOTHING

  - actionId: page
    requires: [store]
    validations:
      skip: ["!get('sort').urgent"]
    httpClient:
      method: POST
      url: "{{ env('PAGER_URL') }}"
      headers: { Idempotency-Key: "{{ info('idempotency_key') }}" }
      data: { ticket: "{{ input.id }}", team: "{{ sort.team }}" }
    onError: { action: retry, maxRetries: 5, retryDelay: 1s }

  - actionId: answer
    requires: [page]
    apiResponse:
      response: { team: "{{ sort.team }}", urgent: "{{ sort.urgent }}" }
