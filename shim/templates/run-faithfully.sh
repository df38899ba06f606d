@ASK_SHIM@ "$_vibesec_real" @NAME@ "$@"
_vibesec_status=$?
[ "$_vibesec_status" = 0 ] || [ "$_vibesec_status" = @RESTORE_FIRST@ ] || exit "$_vibesec_status"
@EXEC@ "$_vibesec_real" "$@"
