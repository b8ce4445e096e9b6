export default function PlanPage() {
  return <main className="page" />;
}
