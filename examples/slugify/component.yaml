# A component declares its inputs. It is a tool by itself, and under a workflow's components/ it is also a step:
#   component: { name: slugify, with: { title: "{{ input.title }}" } }
apiVersion: kdeps.io/v1
kind: Component
metadata:
  name: slugify
  description: Turns a title into a name for a file or a URL.
interface:
  inputs:
    - { name: title, type: string, required: true }
    - { name: separator, type: string, default: "-", description: What goes between words }
resources:
  - actionId: slug
    before:
      - "set('letters', map(split(lower(input.title), ''), # matches '[a-z0-9]' ? # : ' '))"
      - "set('words', filter(split(join(get('letters'), ''), ' '), # != ''))"
    apiResponse:
      response: "{{ join(get('words'), input.separator) }}"
