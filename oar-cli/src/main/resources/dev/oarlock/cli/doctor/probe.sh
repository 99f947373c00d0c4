#!/bin/bash
# What the jobs of "oar selftest" run: probe.sh first|second UNENFORCED [LEFTOVER]...
# Each line of output is a verdict, a subject and a finding, with | between them.
stage=$1 unenforced=$2
shift 2

say() { echo "$1|$2|${3//$'\n'/ }"; }

check_cores() {
  local allowed threads
  allowed=$(taskset -c "0-$(($(getconf _NPROCESSORS_CONF) - 1))" sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
  threads=$(cat "/sys/devices/system/cpu/cpu${allowed%%[-,]*}/topology/thread_siblings_list")
  if [[ $unenforced == *cores* ]]; then
    say warn cores "not checked: this node cannot hold a job to its cores"
  elif [[ $allowed == "$threads" || $allowed != *[-,]* ]]; then
    say ok cores "a job is held to its core"
  else
    say fail cores "a job of one core can run on the CPUs $allowed"
  fi
}

try_cuda() {
  local home
  home=$(readlink -f "$(command -v oar)")
  home=${home%/*/*}
  [ -d "$home/libexec" ] || home+=/target/oarlock
  timeout 60 "$home/libexec/oar-supervisor" try-cuda
}

check_own_gpu() {
  local seen
  seen=$(try_cuda)
  case $seen in
    "${OAR_GPU_UUIDS#*-}") say ok CUDA "a job sees exactly its GPU, and writes and reads its memory" ;;
    'no libcuda') say warn CUDA "not checked: the node has no libcuda.so.1" ;;
    *) say fail CUDA "a job that was given $OAR_GPU_UUIDS got from CUDA: ${seen:-no answer}" ;;
  esac
}

check_other_gpus() {
  local file opened=0
  if [[ $unenforced == *gpus* ]]; then
    say warn isolation "not checked: this node cannot keep a job off other GPUs"
    return
  fi
  for file in /dev/nvidia[0-9]*; do
    [[ ! -e $file || $(LC_ALL=C head -c 0 "$file" 2>&1) == *'not permitted'* ]] || ((++opened))
  done
  if ((opened > OAR_GPU_COUNT)); then
    say fail isolation "a job of $OAR_GPU_COUNT GPUs can open $opened"
  elif [ -e "$file" ]; then
    say ok isolation "a job cannot open other GPUs"
  fi
}

leave_things() {
  local shared=/dev/shm/oar-selftest.$OAR_JOB_ID
  touch "$TMPDIR/file" "$shared"
  setsid sleep 300 >/dev/null 2>&1 &
  printf 'left||%s\n' "/proc/$!" "$TMPDIR" "$shared"
}

check_leftovers() {
  local path clean=yes
  for path; do
    [ -e "$path" ] || continue
    clean=no
    if [[ $path == /dev/shm/oar-selftest.* ]]; then
      rm -f -- "$path"
      say warn clean-up "jobs here share the host's /dev/shm, so what they leave in it stays"
    else
      say fail clean-up "$path outlived its job"
    fi
  done
  [ $clean = no ] || say ok clean-up "a job's processes, TMPDIR and shared memory go with it"
}

check_other_gpus
if [ "$stage" = first ]; then
  check_cores
  ((OAR_GPU_COUNT == 0)) || check_own_gpu
  leave_things
  # Long enough for the agent's next sample.
  timeout 6 sh -c 'while :; do :; done'
  exit 0
fi
check_leftovers "$@"
# The job has 64 MB, and tail holds all that it is asked for.
[[ $unenforced == *memory* ]] || head -c 200M /dev/zero | tail -c 200M >/dev/null
