#!/busybox/sh
# shellcheck shell=busybox
# The program of the test images, and with an argument their preStop hook. It logs its own life cycle.

log_event() {
  echo "${POD:?} $1" >/events/pipe
}

if [ $# -gt 0 ]; then
  log_event preStop
  exec sleep "$1"
fi
trap 'log_event exit; exit 0' TERM
log_event start
sleep 100000 &
wait
