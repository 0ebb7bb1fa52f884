# Answers a question from the documents in a folder, and names its sources.
#   handloom run examples/ask-documents --input '{"folder": "docs", "question": "How do I take back a change?"}'
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: ask-documents
  description: Answers a question from a folder of documents.
  targetActionId: answer
resources:
  # Only the files that have changed are embedded again.
  - actionId: indexed
    validations: { required: [folder, question] }
    tool:
      name: embedding_vectorize
      with: { paths: ["{{ input.folder }}"], collection: "{{ input.folder }}" }

  - actionId: passages
    requires: [indexed]
    tool:
      name: embedding_search
      with: { query: "{{ input.question }}", collection: "{{ input.folder }}", limit: 6 }

  - actionId: answer
    requires: [passages]
    chat:
      system: Answer only from the passages, and list the files that you used. If they do not say, answer that.
      prompt: "{{ passages.text }}\n\nQuestion: {{ input.question }}"
      jsonSchema:
        type: object
        required: [answer, sources]
        properties:
          answer: { type: string }
          sources: { type: array, items: { type: string } }
