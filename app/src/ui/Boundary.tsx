import { Component, type ReactNode, Suspense } from "react";

/** Holds a part that is loaded on demand, so that its failure leaves the rest of the app running. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state = { error: null as Error | null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error)
      return (
        <Suspense
          fallback={
            <p className="empty" aria-busy="true">
              Loading…
            </p>
          }
        >
          {this.props.children}
        </Suspense>
      );
    return (
      <p className="empty" role="alert">
        This part of numalab failed: {this.state.error.message}. Reload the page to try again.
      </p>
    );
  }
}
