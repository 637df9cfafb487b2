; Most arrays have no owner to count. The test is apart from the heap, so that LLVM can drop it.
declare void @hold(ptr)
declare void @release(ptr)

define void @NRT_incref(ptr %owner) alwaysinline {
  %is_unowned = icmp eq ptr %owner, null
  br i1 %is_unowned, label %done, label %count
count:
  call void @hold(ptr %owner)
  br label %done
done:
  ret void
}

define void @NRT_decref(ptr %owner) alwaysinline {
  %is_unowned = icmp eq ptr %owner, null
  br i1 %is_unowned, label %done, label %count
count:
  call void @release(ptr %owner)
  br label %done
done:
  ret void
}

declare void @llvm.trap()

define void @trap() alwaysinline {
  call void @llvm.trap()
  ret void
}
