export default function DiagnosePage() {
  return <main className="page" />;
}
