// passes: -convert-scf-to-cf
// A branch cannot stand in a region of one block.
func.func @main(%p: i1) {
  "tf_device.cluster"() ({
    scf.if %p {
    }
    tf_device.return
  }) : () -> ()
  return
}
