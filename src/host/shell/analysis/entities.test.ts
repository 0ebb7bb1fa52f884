import { expect, test } from "vitest";
import { decodeEntities } from "./entities.js";

test.each([
  ["ls &amp;&amp; rm f", "ls && rm f"],
  ["echo &quot;a&quot; &#39;b&#x27; 2&gt;&amp;1", "echo \"a\" 'b' 2>&1"],
  ["echo '&amp;lt;' &gt; f", "echo '&lt;' > f"],
  ["cat <<E\nit's\nE\nls &gt; f", "cat <<E\nit's\nE\nls > f"],
  ["# it's\ncat &lt;&lt;E\n&lt;p&gt;\nE", "# it's\ncat <<E\n<p>\nE"],
])("decodes all of %j, once", (command, expected) => expect(decodeEntities(command)).toBe(expected));

test.each([
  "echo '&lt;p&gt; &amp;' > f",
  "echo \"a \\\" &amp;\" $'\\'&gt;'",
  'echo "$(grep "&amp;" f)"',
  "cat <<-'E' <<F > f\n&lt;\n\tE\n&gt;\nF",
  'git commit -m "$(cat <<E\nSay " &amp; go\nE\n)"',
  "a&b; make&copy; curl x&lt=3",
  "echo \\&amp; # &lt;",
])("leaves %j alone", (command) => expect(decodeEntities(command)).toBe(command));
