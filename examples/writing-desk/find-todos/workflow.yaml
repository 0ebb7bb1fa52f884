# A command. It runs in the sandbox, and the file's name stays one word whatever it holds.
apiVersion: kdeps.io/v1
kind: Workflow
metadata:
  name: find-todos
  description: Lists the lines of a draft that are marked TODO.
  targetActionId: report
resources:
  - actionId: search
    validations: { required: [draft] }
    exec:
      # grep exits with 1 when it finds nothing, which is no failure here.
      command: grep -n TODO -- {{ input.draft }} || test $? = 1
  - actionId: report
    requires: [search]
    apiResponse:
      response: "{{ default(trim(get('search').stdout), 'Nothing is left to do.') }}"
