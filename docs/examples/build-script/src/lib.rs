//! A dialect that a build script expands, in place of a macro.

include!(concat!(env!("OUT_DIR"), "/clock.rs"));

#[test]
fn the_op_is_registered() {
    assert_eq!(opsmith::Registry::new(&[&LIBRARY]).op("clock.now"), Some(Now::DEF));
}
