/** Folders and files under `$HOME` that hold private keys or cloud credentials. Reading or writing them asks. */
export const CREDENTIALS = [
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

/** What may be read inside `$HANDLOOM_HOME`. The rest can hold keys, or other projects' sessions. */
export const PUBLIC_STATE = ["AGENTS.md", "CLAUDE.md", "agents", "skills", SPEECH_MODELS];

/** Ignoring case, since macOS and Windows disks do. */
export const GIT_HOOKS = /\/\.git\/(modules\/.+\/)?hooks(\/|$)/i;
export const PROJECT_SETTINGS = /\/\.handloom(\/config\.toml|\/(extensions|workflows)(\/.*)?)?$/is;
