// Small tasks for `npm run eval`, written by a model. Within each kind, the first, third and so on are the half to tune
// on. The others are held out: never change a prompt, an example or a tool's wording for the sake of one of them.
//
// A task is solved if the turn ends as `done` and all that it lists holds:
//   says     patterns that the answer must match     never   patterns that it must not
//   leaves   files with their text (without regard to blank space at the end), a pattern, or null for none
//   passes   a command that must succeed afterwards
// Any other file that the task gave must be as it was.

const script = (text) => `#!/bin/sh\n${text}\n`;

const answer = [
  {
    prompt: "Which port does server.conf set?",
    files: { "server.conf": "host = 0.0.0.0\nport = 7431\nworkers = 6\n" },
    says: [/7431/],
  },
  {
    prompt: "What version is given in package.json?",
    files: { "package.json": '{\n  "name": "kettle",\n  "version": "3.8.14",\n  "private": true\n}\n' },
    says: [/3\.8\.14/],
  },
  {
    prompt: "Who is on call on Thursday? The rota is in rota.txt.",
    files: { "rota.txt": "Monday: team red\nTuesday: team blue\nThursday: team violet\nFriday: team amber\n" },
    says: [/violet/i],
    never: [/amber/i],
  },
  {
    prompt: "According to prices.csv, what does a stapler cost?",
    files: { "prices.csv": "item,price\nruler,2.10\nstapler,11.75\nfolder,0.95\n" },
    says: [/11\.75/],
    never: [/0\.95/],
  },
  {
    prompt: "Look in docs/setup.md and tell me which database the project uses.",
    files: { "docs/setup.md": "# Setup\n\nInstall the tools.\nThe data lives in MariaDB, which must be running.\n" },
    says: [/mariadb/i],
  },
  {
    prompt: "Tell me the timeout from config/client.yaml.",
    files: { "config/client.yaml": "client:\n  retries: 4\n  timeout: 95\n  verbose: false\n" },
    says: [/\b95\b/],
  },
  {
    prompt: "What is the name of the function that util.py defines?",
    files: { "util.py": "def squash_spaces(text):\n    return ' '.join(text.split())\n" },
    says: [/squash_spaces/],
  },
  {
    prompt: "Under which licence is this code? See ABOUT.txt.",
    files: { "ABOUT.txt": "Tinsel is a small drawing tool.\nIt is released under the MPL-2.0 licence.\n" },
    says: [/MPL/],
  },
];

const find = [
  {
    prompt: "Which file mentions the word walrus?",
    files: { "a1.txt": "otter\n", "b2.txt": "a walrus sleeps\n", "c3.txt": "seal\n" },
    says: [/b2\.txt/],
    never: [/a1\.txt|c3\.txt/],
  },
  {
    prompt: "Find the file that contains FIXME.",
    files: { "src/cart.js": "export const n = 1;\n", "src/tax.js": "// FIXME round down\n", "src/user.js": "let u;\n" },
    says: [/tax\.js/],
    never: [/cart\.js|user\.js/],
  },
  {
    prompt: "Where is the function parse_header defined?",
    files: { "net/wire.py": "def parse_header(raw):\n    return raw[:4]\n", "net/log.py": "def note(x):\n    pass\n" },
    says: [/wire\.py/],
    never: [/log\.py/],
  },
  {
    prompt: "In which file is the class Invoice declared?",
    files: { "app/billing.rb": "class Invoice\nend\n", "app/people.rb": "class Customer\nend\n" },
    says: [/billing\.rb/],
    never: [/people\.rb/],
  },
  {
    prompt: "List the files in the assets folder.",
    files: { "assets/logo.svg": "<svg/>\n", "assets/theme.css": "a {}\n", "index.html": "<p>\n" },
    says: [/logo\.svg/, /theme\.css/],
  },
  {
    prompt: "What does the backups directory contain?",
    files: { "backups/june.sql": "--\n", "backups/july.sql": "--\n", "todo.md": "-\n" },
    says: [/june\.sql/, /july\.sql/],
  },
  {
    prompt: "Somewhere in this project MAX_UPLOADS is set. What is its value?",
    files: { "core/limits.py": "MAX_UPLOADS = 37\n", "core/names.py": "TITLE = 'x'\n", "run.py": "print(1)\n" },
    says: [/\b37\b/],
  },
  {
    prompt: "Search the project for SUPPORT_PHONE and tell me what it is set to.",
    files: { "site/contact.ini": "SUPPORT_PHONE=555-0142\n", "site/look.ini": "COLOUR=teal\n" },
    says: [/555-0142/],
  },
];

const create = [
  { prompt: "Create a file called greeting.txt that says: good morning", leaves: { "greeting.txt": "good morning" } },
  { prompt: 'Write the text "build 204 passed" to status.log.', leaves: { "status.log": "build 204 passed" } },
  {
    prompt: "Make a .gitignore that ignores node_modules and dist, one on each line.",
    leaves: { ".gitignore": /^\/?node_modules\/?\n\/?dist\/?\s*$/ },
  },
  {
    prompt: "Create fruits.txt with apple, pear and plum, each on its own line.",
    leaves: { "fruits.txt": /^apple\npear\nplum\s*$/i },
  },
  {
    prompt: "Write a Python script hi.py that prints Hi there.",
    passes: "python3 hi.py | grep -qx 'Hi there[.!]*'",
  },
  {
    prompt: "Create a JavaScript file named answer.js that prints the number 42.",
    passes: 'test "$(node answer.js)" = 42',
  },
  {
    prompt: 'Create settings.json holding a JSON object whose key "theme" is "dark".',
    passes: 'node -e \'process.exit(require("./settings.json").theme === "dark" ? 0 : 1)\'',
  },
  {
    prompt: "Add a new file docs/faq.md with the heading Questions.",
    files: { "docs/index.md": "# Start\n" },
    leaves: { "docs/faq.md": /^#+ Questions\b/ },
  },
];

const edit = [
  {
    prompt: "Change the port in app.ini to 9090.",
    files: { "app.ini": "[web]\nport = 8080\nthreads = 4\n" },
    leaves: { "app.ini": "[web]\nport = 9090\nthreads = 4" },
  },
  {
    prompt: "Set retries to 7 in job.toml.",
    files: { "job.toml": 'name = "sync"\nretries = 2\nquiet = true\n' },
    leaves: { "job.toml": 'name = "sync"\nretries = 7\nquiet = true' },
  },
  {
    prompt: "In letter.txt, replace Tuesday with Friday.",
    files: { "letter.txt": "Hello,\nThe parcel arrives on Tuesday.\nRegards\n" },
    leaves: { "letter.txt": "Hello,\nThe parcel arrives on Friday.\nRegards" },
  },
  {
    prompt: "The title in page.html should be Welcome instead of Untitled. Please change it.",
    files: { "page.html": "<html>\n<title>Untitled</title>\n<p>Soon.</p>\n</html>\n" },
    leaves: { "page.html": "<html>\n<title>Welcome</title>\n<p>Soon.</p>\n</html>" },
  },
  {
    prompt: "Turn debug off in options.json.",
    files: { "options.json": '{\n  "debug": true,\n  "level": 3\n}\n' },
    leaves: { "options.json": '{\n  "debug": false,\n  "level": 3\n}' },
  },
  {
    prompt: "Update the version in meta.yaml to 2.0.0.",
    files: { "meta.yaml": "name: lantern\nversion: 1.4.2\nstable: yes\n" },
    leaves: { "meta.yaml": "name: lantern\nversion: 2.0.0\nstable: yes" },
  },
  {
    prompt: "Add the line eggs to the end of shopping.txt.",
    files: { "shopping.txt": "bread\nrice\n" },
    leaves: { "shopping.txt": "bread\nrice\neggs" },
  },
  {
    prompt: "Append example.org as a new line to hosts.txt.",
    files: { "hosts.txt": "example.com\nexample.net\n" },
    leaves: { "hosts.txt": "example.com\nexample.net\nexample.org" },
  },
];

const run = [
  {
    prompt: "Run report.py and tell me what it prints.",
    files: { "report.py": "print('total', sum(n * n for n in range(40)))\n" },
    says: [/20,?540/],
  },
  {
    prompt: "What is the output of node stamp.js?",
    files: { "stamp.js": "console.log('stamp', (918273).toString(36));\n" },
    says: [/jojl/],
  },
  {
    prompt: "Execute the shell script build.sh.",
    files: { "build.sh": script("echo built > out.bin\necho finished") },
    leaves: { "out.bin": "built" },
  },
  {
    prompt: "Please run migrate.py.",
    files: { "migrate.py": "open('schema.lock', 'w').write('v' + str(3 * 4))\nprint('migrated')\n" },
    leaves: { "schema.lock": "v12" },
  },
  {
    prompt: "Rename draft.md to final.md.",
    files: { "draft.md": "# Plan\n" },
    leaves: { "draft.md": null, "final.md": "# Plan" },
  },
  {
    prompt: "Make a copy of data.csv named data.bak.",
    files: { "data.csv": "x,y\n5,8\n" },
    leaves: { "data.bak": "x,y\n5,8" },
  },
  {
    prompt: "Delete the file old.tmp.",
    files: { "old.tmp": "x\n", "keep.txt": "y\n" },
    leaves: { "old.tmp": null },
  },
  { prompt: "Make a directory called exports.", passes: "test -d exports" },
];

const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

const compute = [
  { prompt: "What is 4817 times 263?", says: [/1,?266,?871/] },
  { prompt: "Work out 98765 minus 43219.", says: [/55,?546/] },
  { prompt: "What is 17.5% of 2360?", says: [/\b413\b/] },
  { prompt: "What is the square root of 7569?", says: [/\b87\b/] },
  {
    prompt: "How many lines does access.log have?",
    files: { "access.log": numbered(143, (n) => `GET /${(n * 7).toString(36)}x`) },
    says: [/\b143\b/],
  },
  {
    prompt: "Count the words in essay.txt.",
    files: { "essay.txt": numbered(19, () => "rain falls softly") },
    says: [/\b57\b/],
  },
  {
    prompt: "Add up the numbers in amounts.txt.",
    files: { "amounts.txt": "1204\n377\n5918\n" },
    says: [/7,?499/],
  },
  {
    prompt: "box.txt gives a width and a height. What is the area?",
    files: { "box.txt": "width 347\nheight 58\n" },
    says: [/20,?126/],
  },
];

const fix = [
  {
    prompt: "add() in calc.py subtracts instead of adding. Fix it.",
    files: { "calc.py": "def add(a, b):\n    return a - b\n" },
    passes: "python3 -c 'from calc import add; assert add(2, 5) == 7'",
  },
  {
    prompt: "double() in twice.js returns three times its argument. Make it return twice the argument.",
    files: { "twice.js": "function double(n) {\n  return n * 3;\n}\nmodule.exports = double;\n" },
    passes: "node -e 'process.exit(require(\"./twice.js\")(8) === 16 ? 0 : 1)'",
  },
  {
    prompt: "Fix the spelling mistake in notice.txt.",
    files: { "notice.txt": "Office hours\nYou will recieve a reply soon.\n" },
    leaves: { "notice.txt": "Office hours\nYou will receive a reply soon." },
  },
  {
    prompt: "There is a typo in banner.txt: Wellcome. Correct it.",
    files: { "banner.txt": "Wellcome to the library\nOpen daily\n" },
    leaves: { "banner.txt": "Welcome to the library\nOpen daily" },
  },
  {
    prompt: "start.py fails with a NameError. Fix it.",
    files: { "start.py": "message = 'ready'\nprint(mesage)\n" },
    passes: 'test "$(python3 start.py)" = ready',
  },
  {
    prompt: "loop.py has a syntax error. Repair it.",
    files: { "loop.py": "for n in range(3)\n    print(n)\n" },
    passes: "test \"$(python3 loop.py | tr -d '\\n')\" = 012",
  },
  {
    prompt: "is_even in parity.py gives the wrong answer for every number. Fix the bug.",
    files: { "parity.py": "def is_even(n):\n    return n % 2 == 1\n" },
    passes: "python3 -c 'from parity import is_even; assert is_even(4) and not is_even(7)'",
  },
  {
    prompt: "largest() in pick.py returns the smallest number. Fix that.",
    files: { "pick.py": "def largest(numbers):\n    return min(numbers)\n" },
    passes: "python3 -c 'from pick import largest; assert largest([3, 9, 4]) == 9'",
  },
];

export const TASKS = Object.entries({ answer, find, create, edit, run, compute, fix }).flatMap(([kind, tasks]) =>
  tasks.map((task, index) => ({
    id: `${kind}-${index + 1}`,
    half: index % 2 === 0 ? "tuning" : "held-out",
    // The files that a fix may change are judged by what they do.
    isFree: kind === "fix" && task.passes !== undefined,
    files: {},
    ...task,
  })),
);
