# A model. The file names none, so it is the agent's own.
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: summarise
  description: Sums up a text in one sentence.
  targetActionId: summary
resources:
  - actionId: ask
    validations: { required: [text] }
    chat:
      prompt: "Sum this up in one sentence: {{ input.text }}"
  - actionId: summary
    requires: [ask]
    apiResponse:
      response: "{{ llm.response('ask') }}"
