@ASK@
@ASK_BRIEFLY@
# The real program is the next of this name on PATH, so a wrapper that comes before the shim is not run again.
_vibesec_real= _vibesec_passed= _vibesec_rest=$PATH:
while [ -n "$_vibesec_rest" ]; do
  _vibesec_dir=${_vibesec_rest%%:*} _vibesec_rest=${_vibesec_rest#*:}
  _vibesec_file=${_vibesec_dir:-.}/@NAME@
  [ -f "$_vibesec_file" ] && [ -x "$_vibesec_file" ] || continue
  if [ "$_vibesec_file" -ef "$0" ] || [ -e "$_vibesec_dir/"@SHIM_LIST@ ]; then
    _vibesec_passed=1
  elif [ -n "$_vibesec_passed" ]; then
    _vibesec_real=$_vibesec_file
    break
  else
    _vibesec_real=${_vibesec_real:-$_vibesec_file}
  fi
done
[ -n "$_vibesec_real" ] || { printf '%s: command not found\n' @NAME@ >&2; exit 127; }

@RUN@
