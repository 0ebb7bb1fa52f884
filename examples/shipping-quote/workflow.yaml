# A workflow that needs no model. Run it once, or serve it:
#   handloom run examples/shipping-quote --input '{"kilos": 2.5, "zone": "europe"}'
#   HANDLOOM_API_AUTH_TOKEN=choose-one handloom run examples/shipping-quote
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: shipping-quote
  description: The price and the delivery time of a parcel.
  targetActionId: quote
settings:
  apiServer:
    routes:
      - path: /quote
        methods: [POST]
