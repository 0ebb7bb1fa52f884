apiVersion: kdeps.io/v1
kind: Workflow
metadata: { name: technical, targetActionId: ticket }
resources:
  - actionId: ticket
    apiResponse:
      response: { desk: technical, subject: "{{ input.question }}", next: Send us the error message. }
