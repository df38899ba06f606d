@ASK_SHIM@ "$_vibesec_real" @NAME@ "$@" && exec "$_vibesec_real" "$@"
_vibesec_status=$?
[ "$_vibesec_status" = @RESTORE_FIRST@ ] || exit "$_vibesec_status"
# Capturing a reply costs a process, so the variables that dash has dropped are fetched only when there are any.
_vibesec_dropped=$(_vibesec_ask dropped) || exit
eval "set -- $_vibesec_dropped" '"$_vibesec_real" "$@"' # vibesec-ignore(dynamic-code)
exec @ENV@ -- "$@"
