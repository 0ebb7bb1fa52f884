/** Keys whose value is a program, or says where git finds programs or more settings. `*` is any text. */
const PROGRAM_KEYS = `
  core.fsmonitor core.hookspath core.sshcommand core.gitproxy core.askpass core.pager core.editor
  core.alternaterefscommand sequence.editor pager.* interactive.difffilter include.path includeif.*.path
  init.templatedir hook.*.command filter.*.clean filter.*.smudge filter.*.process diff.external diff.*.command
  diff.*.textconv merge.*.driver difftool.*.cmd difftool.*.path mergetool.*.cmd mergetool.*.path guitool.*.cmd
  browser.*.cmd browser.*.path man.*.cmd man.*.path instaweb.httpd instaweb.modulepath
  credential.helper credential.*.helper gpg.program gpg.*.program gpg.ssh.defaultkeycommand remote.*.uploadpack
  remote.*.receivepack remote.*.vcs uploadpack.packobjectshook gc.recentobjectshook trailer.*.cmd trailer.*.command
  tar.*.command imap.tunnel sendemail.*cmd sendemail.*smtpserver protocol.allow protocol.ext.allow
  lfs.customtransfer.*.path lfs.extension.*.clean lfs.extension.*.smudge`;

const PROGRAM_KEY = new RegExp(
  `^(${PROGRAM_KEYS.trim().replaceAll(".", "\\.").replaceAll("*", ".*").replace(/\s+/g, "|")})$`,
  "is",
);
const SWITCH = /^(true|false|yes|no|on|off|never|0|1)$/i;

/** A shell alias, or one that passes git options or commands which run a program. */
const RUNNING_ALIAS = /^[\s"']*[!-]|--exec|\s-[xO]|-pack\b|^\s*(bisect|submodule|config|filter-branch|\w+tool)\b/;

/** Whether this line of a repository's config would make git run a program of the writer's choice. */
export function runsProgram(key: string, value: string): boolean {
  if (/^(core\.fsmonitor$|pager\.|protocol\.)/.test(key) && SWITCH.test(value)) return false;
  if (key.startsWith("alias.")) return RUNNING_ALIAS.test(value);
  if (/^submodule\..*\.update$/s.test(key)) return value.startsWith("!");
  if (key.startsWith("url.ext::") || (/(url|remote|pushdefault)$/.test(key) && value.startsWith("ext::"))) return true;
  return PROGRAM_KEY.test(key);
}
