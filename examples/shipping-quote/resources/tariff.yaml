# The rules refuse a bad request. They are also the parameters that a model sees.
actionId: tariff
validations:
  required: [kilos, zone]
  rules:
    - { field: kilos, type: number, min: 0.1, max: 30 }
    - { field: zone, type: string, enum: [home, europe, world] }
apiResponse:
  response:
    home: { perKilo: 2, days: 2 }
    europe: { perKilo: 5, days: 4 }
    world: { perKilo: 9, days: 10 }
