fn main() -> std::process::ExitCode {
    lambda_operator::main()
}
