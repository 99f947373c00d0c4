#!/bin/bash -p
# login.sh PROGRAM [ARGUMENT]...: runs it with the variables that its owner's login would add. What the job has already stays.
added=()
while IFS= read -rd '' assignment; do
  name=${assignment%%=*}
  if [ "$name" = PATH ] && [[ ,$SLURM_EXPORT_ENV, != *,PATH,* ]]; then
    # The first two folders hold Oarlock's commands.
    rest=${PATH#*:*:}
    added+=("PATH=${PATH%"$rest"}${assignment#*=}")
  elif [[ $name == *%% || ( $name =~ ^[A-Za-z_][A-Za-z_0-9]*$ && ! -v $name ) ]]; then
    added+=("$assignment")
  fi
done < <(exec -l "$SHELL" -c "exec /usr/bin/env -0 >/dev/fd/3" 3>&1 >/dev/null 2>&1 </dev/null)
exec /usr/bin/env "${added[@]}" "$@"
