# An agency is one tool. A call goes to its entry agent, which may call the others under agents/.
apiVersion: kdeps.io/v1
kind: Agency
metadata:
  name: help-desk
  description: Passes a customer's question to the desk that can answer it.
  targetAgentId: front
