//! Replicated and partitioned computations among host ops, with variables, branches and ops that leave the TPU.

use super::{Choices, Lines, Value, declared, returning, system, types};

const DATA: &str = "tensor<4xf32>";
const WHOLE: &str = "tensor<!tf_type.resource<tensor<4xf32>>>";
const HALF: &str = "tensor<!tf_type.resource<tensor<2xf32>>>";
const IN_HALVES: &str = "_XlaSharding = \"\\08\\03\\1A\\01\\02\\22\\02\\00\\01\", partition_dims = [2]";

struct Program<'a> {
    choices: &'a mut Choices,
    lines: Lines,
    args: Vec<Value>,
    replicas: usize,
    on_host: Vec<Value>,
    /// The variables that the host uses too.
    shared: Vec<Value>,
}

pub fn program(choices: &mut Choices) -> String {
    let (replicas, cores) = (1 + choices.below(3), 1 + choices.below(2));
    let (module, metadata) = system(replicas, cores);
    let mut program = Program {
        choices,
        lines: Lines::default(),
        args: Vec::new(),
        replicas,
        on_host: Vec::new(),
        shared: Vec::new(),
    };
    let flag = program.argument("tensor<i1>");
    program.on_host = vec![program.argument(DATA), program.argument(DATA)];
    program.shared = vec![program.argument(WHOLE)];
    let handles: Vec<Vec<Value>> = (0..=program.choices.below(2)).map(|_| program.handles(cores)).collect();
    for name in ["c", "d"].iter().take(1 + program.choices.below(2)) {
        let variables = handles.iter().map(|handles| program.variable(handles)).collect();
        program.computation(name, &metadata, variables, &flag);
    }
    let (Program { lines, args, on_host, .. }, first) = (program, 2);
    let results = &on_host[first..];
    format!(
        "module attributes {{{module}}} {{\nfunc.func @main({}) -> ({}) {{\n{}{}}}\n}}\n",
        declared(&args),
        types(results),
        lines.text,
        returning(results)
    )
}

impl Program<'_> {
    fn argument(&mut self, ty: &'static str) -> Value {
        self.args.push((format!("%a{}", self.args.len()), ty));
        self.args[self.args.len() - 1].clone()
    }

    /// The handles of one variable: for each replica, one for each core or one for all.
    fn handles(&mut self, cores: usize) -> Vec<Value> {
        let (count, ty) = if cores > 1 && !self.choices.one_in(3) { (2, HALF) } else { (1, WHOLE) };
        let handles: Vec<Value> = (0..count * self.replicas).map(|_| self.argument(ty)).collect();
        self.shared.extend(handles.first().filter(|_| ty == WHOLE).cloned());
        handles
    }

    fn variable(&mut self, handles: &[Value]) -> Value {
        let of_replica = |own: &[Value]| match own {
            [left, right] => self.lines.value("TPUPartitionedInputV2", &[left, right], IN_HALVES, WHOLE),
            _ => own[0].clone(),
        };
        let each: Vec<Value> = handles.chunks(handles.len() / self.replicas).map(of_replica).collect();
        self.lines.value("TPUReplicatedInput", &each.iter().collect::<Vec<_>>(), "", WHOLE)
    }

    fn computation(&mut self, name: &str, metadata: &str, mut variables: Vec<Value>, flag: &Value) {
        let mark = format!("_tpu_replicate = \"{name}\"");
        self.lines.op("TPUReplicateMetadata", &[], &format!("{mark}, {metadata}"), &[]);
        self.lines.op(
            "TPUCompilationResult",
            &[],
            &format!("_tpu_compilation_status = \"{name}\""),
            &["tensor<!tf_type.string>"],
        );
        let each: Vec<Value> = (0..self.replicas).map(|_| self.choices.pick(&self.on_host)).collect();
        let input = self.lines.value("TPUReplicatedInput", &each.iter().collect::<Vec<_>>(), "", DATA);
        let mut pool = vec![self.lines.value("Identity", &[&input], &mark, DATA)];
        if self.replicas == 1 && self.choices.one_in(3) {
            variables.push(self.shared[0].clone());
        }
        for _ in 0..2 + self.choices.below(9) {
            match self.choices.below(8) {
                0 => self.host_op(),
                1 => self.branch(&mark, &mut pool, &variables, flag),
                _ => self.tpu_op(&mark, &mut pool, &variables),
            }
        }
        let result = self.lines.value("Identity", &[&pool[pool.len() - 1]], &mark, DATA);
        self.on_host.extend(self.lines.op("TPUReplicatedOutput", &[&result], "", &vec![DATA; self.replicas]));
        if self.choices.one_in(2) {
            self.host_op();
        }
    }

    fn host_op(&mut self) {
        let (variable, value) = (self.choices.pick(&self.shared), self.choices.pick(&self.on_host));
        match self.choices.below(3) {
            0 => self.on_host.push(self.lines.arithmetic(self.choices, &self.on_host, "")),
            1 => self.on_host.push(self.lines.value("ReadVariableOp", &[&variable], "", DATA)),
            _ => _ = self.lines.op("AssignVariableOp", &[&variable, &value], "", &[]),
        }
    }

    fn tpu_op(&mut self, mark: &str, pool: &mut Vec<Value>, variables: &[Value]) {
        let (variable, value) = (self.choices.pick(variables), self.choices.pick(pool));
        let outside = format!("{mark}, _xla_outside_compilation = \"{}\"", self.choices.below(2));
        let lines = &mut self.lines;
        match self.choices.below(9) {
            0 | 1 => pool.push(lines.arithmetic(self.choices, pool, mark)),
            2 | 3 => pool.push(lines.value("ReadVariableOp", &[&variable], mark, DATA)),
            4 => _ = lines.op("AssignVariableOp", &[&variable, &value], mark, &[]),
            5 => _ = lines.op("AssignSubVariableOp", &[&variable, &value], mark, &[]),
            6 => pool.push(lines.arithmetic(self.choices, pool, &outside)),
            7 => lines.print(&value, &outside),
            _ => {
                let all = format!(
                    "{mark}, value = dense<[{:?}]> : tensor<1x{}xi32>",
                    (0..self.replicas).collect::<Vec<_>>(),
                    self.replicas
                );
                let ty = ["tensor<1x1xi32>", "tensor<1x2xi32>", "tensor<1x3xi32>"][self.replicas - 1];
                let group = lines.value("Const", &[], &all, ty);
                pool.push(lines.value("CrossReplicaSum", &[&value, &group], mark, DATA));
            }
        }
    }

    fn branch(&mut self, mark: &str, pool: &mut Vec<Value>, variables: &[Value], flag: &Value) {
        self.lines.count += 1;
        let result = format!("%v{}", self.lines.count);
        self.lines.text += &format!("  {result} = \"tf.IfRegion\"({}) (", flag.0);
        for end in [", ", ")"] {
            let mut inner = pool.clone();
            self.lines.text += "{\n";
            (0..self.choices.below(3)).for_each(|_| self.tpu_op(mark, &mut inner, variables));
            self.lines.op("Yield", &[&inner[inner.len() - 1]], "", &[]);
            self.lines.text += &format!("  }}{end}");
        }
        self.lines.text += &format!(" {{{mark}, is_stateless = false}} : (tensor<i1>) -> {DATA}\n");
        pool.push((result, DATA));
    }
}
