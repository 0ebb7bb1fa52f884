# Expressions only.
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: reading-time
  description: Counts a text's words, and the minutes that it takes to read.
  targetActionId: count
resources:
  - actionId: count
    validations: { required: [text] }
    before:
      - set('words', filter(split(replace(input.text, '\n', ' '), ' '), len(#) > 0))
    apiResponse:
      response:
        words: "{{ len(get('words')) }}"
        minutes: "{{ ceil(len(get('words')) / 200) }}"
