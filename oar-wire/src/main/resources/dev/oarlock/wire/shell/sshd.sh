#!/bin/bash
# Runs inside a job, as its owner: an ssh server on standard input and output, whose sessions have the job's variables.
set -eu

sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || {
  echo "oar: $OAR_NODE_NAME has no sshd; ask for the package openssh-server" >&2
  exit 1
}

# One key serves all of a user's jobs, so that ssh asks about it once.
key=$HOME/.ssh/oarlock_host_key
if [[ ! -e $key ]]; then
  [[ -d $HOME/.ssh ]] || mkdir -m 700 "$HOME/.ssh"
  ssh-keygen -q -t ed25519 -N '' -f "$key" </dev/null >&2
fi

# As root, sshd needs this folder for its unprivileged half.
((EUID)) || mkdir -p /run/sshd

settings=$(mktemp)
{
  printf '%s\n' 'UsePAM no' 'PasswordAuthentication no' 'KbdInteractiveAuthentication no' 'Subsystem sftp internal-sftp' 'AcceptEnv LANG LC_*'
  # Only the job's owner gets this far, so a home that their group can write is no risk.
  printf '%s\n' 'StrictModes no' "AuthorizedKeysFile \"$HOME/.ssh/authorized_keys\""
  printf SetEnv
  for name in $(compgen -e); do
    # sshd's file cannot spell a quote or a line break in every version.
    [[ $name =~ ^(PWD|SHLVL|TERM|_)$ || ${!name} == *[\"\\$'\n']* ]] || printf ' "%s=%s"' "$name" "${!name}"
  done
  echo
} >"$settings"
exec "$sshd" -i -e -f "$settings" -h "$key" -o LogLevel=ERROR
