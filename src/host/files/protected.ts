// The paths that ask before a tool touches them, and that the sandbox hides or makes read-only.

/** Those that an approved push or `gh` command is given. */
export const GIT_LOGINS = [
  ".git-credentials",
  ".config/git/credentials",
  ".config/gh",
  ".config/glab-cli",
  ".config/hub",
];

/** Logins that no build needs. */
export const LOGINS = [
  ...GIT_LOGINS,
  // Database clients, and their histories.
  ...[".pgpass", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".mongodb", ".dbt/profiles.yml", ".snowsql"],
  ...[".psql_history", ".mysql_history", ".rediscli_history", ".databrickscfg"],
  // Services.
  ...[
    ".vault-token",
    ".terraform.d/credentials.tfrc.json",
    ".s3cfg",
    ".config/rclone",
    ".config/op",
    ".fly/config.yml",
  ],
  // Other agents.
  ...[
    ".claude/.credentials.json",
    ".claude.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".pi/agent/auth.json",
  ],
  ...[".local/share/opencode/auth.json", ".config/github-copilot"],
  // Browsers and mail.
  ...[".mozilla", ".thunderbird", "snap/firefox", "snap/chromium", ".var/app", "Library/Safari", "Library/Cookies"],
  ...["google-chrome", "chromium", "BraveSoftware", "microsoft-edge", "vivaldi", "mozilla"].map(
    (name) => `.config/${name}`,
  ),
  ...["Google/Chrome", "Chromium", "BraveSoftware", "Microsoft Edge", "Firefox"].map(
    (name) => `Library/Application Support/${name}`,
  ),
  // Keyrings.
  ...[
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".local/share/python_keyring",
    ".password-store",
    "Library/Keychains",
  ],
];

/** Folders and files under `$HOME` that hold private keys, cloud credentials or logins. Reading or writing them asks. */
export const CREDENTIALS = [
  ...LOGINS,
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".oci",
  ".config/gcloud",
  ".config/doctl",
  ".kube/config",
  ".docker/config.json",
  ".kdeps/config.yaml",
];

/** What may be read inside `~/.ssh`, so that ssh still works through an agent. */
export const PUBLIC_SSH_FILE = /^(config|known_hosts.*|.*\.pub)$/;

/** Files under `$HOME` that make a later shell, login or git command run something. Writing them asks. */
export const START_UP = [
  ".profile",
  ".bashrc",
  ".bash_profile",
  ".bash_login",
  ".bash_logout",
  ".bash_aliases",
  ".zshrc",
  ".zshenv",
  ".zprofile",
  ".zlogin",
  ".config/fish",
  ".config/autostart",
  ".config/systemd",
  "Library/LaunchAgents",
  ".gitconfig",
  ".config/git",
];

/** whisper.cpp reads them from inside the sandbox. */
const SPEECH_MODELS = "models/ggerganov/whisper.cpp";

export const SANDBOX_CACHES = "sandbox";

/** What may be read inside `$HANDLOOM_HOME`. The rest can hold keys, or other projects' sessions. */
export const PUBLIC_STATE = ["AGENTS.md", "CLAUDE.md", "agents", "skills", SPEECH_MODELS, SANDBOX_CACHES];

/** Ignoring case, since macOS and Windows disks do. */
export const GIT_HOOKS = /\/\.git\/(modules\/.+\/)?hooks(\/|$)/i;
/** Claude Code's settings are among them, since Handloom obeys their deny rules. */
export const PROJECT_SETTINGS =
  /\/(\.handloom(\/config\.toml|\/(extensions|workflows)(\/.*)?)?|\.claude\/settings(\.local)?\.json)$/is;

/** The same, as they lie in a project. */
export const PROJECT_FILES = [
  ...["config.toml", "extensions", "workflows"].map((name) => `.handloom/${name}`),
  ...["settings.json", "settings.local.json"].map((name) => `.claude/${name}`),
];
