apiVersion: kdeps.io/v1
kind: Workflow
metadata: { name: billing, targetActionId: ticket }
resources:
  - actionId: ticket
    apiResponse:
      response: { desk: billing, subject: "{{ input.question }}", next: Send us the invoice number. }
