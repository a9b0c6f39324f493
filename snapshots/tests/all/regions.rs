//! Kinds of region that no op of TensorFlow's has.

use opsmith::Registry;
use opsmith::testing::transcript;

opsmith::ops! {
    dialect walls;

    op Open() { traits NoTerminator; region body; }
    op Closed() { traits NoTerminator, IsolatedFromAbove; region body; }
    op Ended() { region body; terminator End; format body attrs; }
    op End() { traits Terminator; }
    op Use(x: any) {}
}

fn use_within(op: &str) -> String {
    let source = format!(
        r#"func.func @f(%x: i32) {{
          "walls.{op}"() ({{ "walls.Use"(%x) : (i32) -> () }}) : () -> ()
          return
        }}"#
    );
    transcript(&Registry::new(&[&LIBRARY]), "", "in.mlir", source.as_bytes())
}

#[test]
fn only_an_isolated_op_hides_the_values_around_it() {
    assert!(use_within("Open").starts_with("module"));
    assert!(use_within("Closed").contains("is defined outside an isolated op"));
}

#[test]
fn a_bare_terminator_is_left_out_of_a_block_of_any_length() {
    for length in [1, 3000] {
        let uses = "      \"walls.Use\"(%arg0) : (i32) -> ()\n".repeat(length);
        let source = format!(
            "module {{\n  func.func @f(%arg0: i32) {{\n    walls.Ended {{\n{uses}    }}\n    return\n  }}\n}}\n"
        );
        assert!(transcript(&Registry::new(&[&LIBRARY]), "", "in.mlir", source.as_bytes()) == source);
    }
}
