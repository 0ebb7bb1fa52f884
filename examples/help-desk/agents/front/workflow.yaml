# A skipped resource has no output, so `??` picks the desk that answered.
apiVersion: kdeps.io/v1
kind: Workflow
metadata: { name: front, targetActionId: answer }
resources:
  - actionId: triage
    validations: { required: [question] }
    before:
      - set('aboutMoney', lower(input.question) matches 'invoice|refund|price')
  - actionId: askBilling
    requires: [triage]
    validations: { skip: ["not get('aboutMoney')"] }
    agent:
      name: billing
      params: { question: "{{ input.question }}" }
  - actionId: askTechnical
    requires: [triage]
    validations: { skip: ["get('aboutMoney')"] }
    agent:
      name: technical
      params: { question: "{{ input.question }}" }
  - actionId: answer
    requires: [askBilling, askTechnical]
    apiResponse:
      response: "{{ output('askBilling') ?? output('askTechnical') }}"
