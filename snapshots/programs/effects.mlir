// Prints twice around two reads of an iterator.
func.func @main(%x: tensor<f32>, %y: tensor<f32>, %batches: tensor<!tf_type.resource>) -> tensor<f32> {
  %a = "tf.StringFormat"(%x) {strtemplate = "x is %s"} : (tensor<f32>) -> tensor<!tf_type.string>
  %b = "tf.StringFormat"(%y) {strtemplate = "y is %s"} : (tensor<f32>) -> tensor<!tf_type.string>
  "tf.PrintV2"(%a) : (tensor<!tf_type.string>) -> ()
  %first = "tf.IteratorGetNext"(%batches) : (tensor<!tf_type.resource>) -> tensor<f32>
  %second = "tf.IteratorGetNext"(%batches) : (tensor<!tf_type.resource>) -> tensor<f32>
  "tf.PrintV2"(%b) {end = "!\0A"} : (tensor<!tf_type.string>) -> ()
  "tf.OutfeedEnqueue"(%first) : (tensor<f32>) -> ()
  return %x : tensor<f32>
}
// -----
// differ: the prints change places
// replace: "tf.PrintV2"(%b) {end = "!\0A"} => "tf.PrintV2"(%a) {}
// replace: "tf.PrintV2"(%a) : => "tf.PrintV2"(%b) {end = "!\0A"} :
// -----
// differ: a print is lost
// replace: "tf.PrintV2"(%a) : (tensor<!tf_type.string>) -> () =>
// -----
// differ: the other batch is fed out
// replace: (%first) => (%second)
// -----
// differ: a batch that is not used is not read either
// replace: "tf.IteratorGetNext"(%batches) : (tensor<!tf_type.resource>) -> tensor<f32> => "tf.IteratorGetNext"(%batches) {} : (tensor<!tf_type.resource>) -> tensor<f32>
// replace: %second = "tf.IteratorGetNext"(%batches) : (tensor<!tf_type.resource>) -> tensor<f32> =>
