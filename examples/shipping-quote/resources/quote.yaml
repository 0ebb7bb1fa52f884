# The target: it runs after what it requires, and its response is the result.
actionId: quote
requires: [tariff]
before:
  - set('rate', get('tariff').data[input.zone])
apiResponse:
  response:
    euros: "{{ ceil(input.kilos) * get('rate').perKilo }}"
    arrives: "in {{ get('rate').days }} days"
